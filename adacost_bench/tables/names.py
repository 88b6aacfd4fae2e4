"""What a column's name says about its content."""

import re

_DATE_WORDS = {"date", "datetime", "timestamp", "dt", "datum", "fecha", "dob", "birthday"}
_NOT_DATES = {"update", "candidate", "mandate", "validate"}
_COST_WORDS = {"c", "cost", "costs", "loss"}
_OUTCOMES = {
    "fn": ("fn", "false negative", "miss"),
    "fp": ("fp", "false positive", "false alarm"),
    "tp": ("tp", "true positive"),
    "tn": ("tn", "true negative"),
}


def words_of(name: str) -> list[str]:
    """The words of "customerID", "customer_id" or "Customer Id", in lower case."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def says_date(name: str) -> bool:
    words = words_of(name)
    is_compound = any(word.endswith("date") and word not in _NOT_DATES for word in words)
    is_whole = words in (["day"], ["month"], ["when"]) or words[-1:] in (["time"], ["ts"], ["at"])
    return is_compound or is_whole or not _DATE_WORDS.isdisjoint(words)


def cost_outcome(name: str) -> str | None:
    """fn, fp, tp or tn, for a name such as C_FN or "false positive cost"."""
    words = words_of(name)
    rest = " ".join(word for word in words if word not in _COST_WORDS | {"of", "a"})
    if _COST_WORDS.isdisjoint(words):
        return None
    return next((outcome for outcome, names in _OUTCOMES.items() if rest in names), None)
