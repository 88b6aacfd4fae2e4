"""What a column's name says about its content."""

import re

_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{3})")
_DATE_WORDS = {"date", "datetime", "timestamp", "dt", "datum", "fecha", "dob", "birthday"}
_DATE_WORDS |= {"dates", "yyyymm", "yyyymmdd", "yymmdd"}
_NOT_DATES = {"update", "candidate", "mandate", "validate"}
_COST_WORDS = {"c", "cost", "costs", "loss"}
_FILLERS = {"of", "a", "if", "per", "mat", "matrix"}
_MISTAKES = {"misclassification", "misclass", "error", "fn", "fp"}
_OUTCOMES = {
    "fn": ("fn", "false negative", "miss", "missed"),
    "fp": ("fp", "false positive", "false alarm"),
    "tp": ("tp", "true positive"),
    "tn": ("tn", "true negative"),
}


def words_of(name: str) -> list[str]:
    """The words of "customerID", "customer_id" or "Customer Id", in lower case."""
    return re.findall(r"[^\W_]+", _WORD_START.sub(" ", name).casefold())


def says_date(name: str) -> bool:
    words = [word.rstrip("0123456789") for word in words_of(name)]
    is_compound = any(re.search("^date|date$", word) and word not in _NOT_DATES for word in words)
    is_whole = words in (["day"], ["month"], ["when"]) or words[-1:] in (["time"], ["ts"], ["at"])
    is_phrase = " ".join(words).endswith("ed on")
    return is_compound or is_whole or is_phrase or not _DATE_WORDS.isdisjoint(words)


def cost_outcome(name: str) -> str | None:
    """fn, fp, tp or tn, for a name such as C_FN or "false positive cost"."""
    words = words_of(re.sub(r"(?i)^(c|cost)([ft][np])$", r"\1 \2", name))
    rest = " ".join(word for word in words if word not in _COST_WORDS | _FILLERS)
    rest = re.sub("(?<=ive)s$|(?<=alarm)s$", "", rest)
    if _COST_WORDS.isdisjoint(words):
        return None
    return next((outcome for outcome, names in _OUTCOMES.items() if rest in names), None)


def says_cost(name: str) -> bool:
    """Whether it is named like the cost of a decision. A plain "cost" is often only a price."""
    words = words_of(name)
    return bool(cost_outcome(name)) or ("cost" in words and not _MISTAKES.isdisjoint(words))
