"""Which columns probably hold the money at stake, or the cost of each outcome."""

import logging

import numpy as np
import pandas as pd

from adacost_bench.config.init.guesses import Guesses, could_also_be
from adacost_bench.formatting.text import counted
from adacost_bench.tables.names import cost_outcome, words_of

logger = logging.getLogger(__name__)

_AMOUNTS = {"amount", "amt", "amnt", "betrag", "montant", "importe", "importo", "bedrag", "valor"}
# These mean money only as a name's last word: not in PAYMENT_DAY or total_visits.
_LAST_WORDS = {"price", "total", "umsatz", "exposure", "principal", "charge", "payment", "loan"}
_LAST_WORDS |= {"usd", "eur", "gbp"}
_NOT_THE_AMOUNT = {"avg", "mean", "median", "std", "max", "min", "ratio", "log", "prev", "last"}
_NOT_THE_AMOUNT |= {"count", "num", "number", "n", "nb", "pct", "percent", "rate", "rank", "score"}
_NOT_THE_AMOUNT |= {"day", "days", "month", "months", "year", "years", "date", "time", "since"}
_NOT_THE_AMOUNT |= {"hour", "hours", "week", "weeks", "weekday", "mon", "qrt", "income"}
_NOT_THE_AMOUNT |= {"id", "code", "type", "flag", "band", "bin", "class", "category", "term"}
_MIN_TYPICAL = 32  # Small whole numbers under a doubtful name are days, counts or codes.


def guess_cost_columns(guesses: Guesses, features: dict[str, pd.Series]) -> None:
    numbers = [name for name, column in features.items() if column.dtype == np.float64]
    # One bare name such as TP could mean anything, but FN beside FP is a cost.
    prefix = "cost " if {"fn", "fp"} <= {name.casefold() for name in numbers} else ""
    found = {outcome: name for name in numbers if (outcome := cost_outcome(prefix + name))}
    complete = {outcome: name for outcome, name in found.items() if features[name].notna().all()}
    if {"fn", "fp"} <= complete.keys():
        guesses.cost_columns = complete
    for name in found.values():
        if name not in guesses.cost_columns.values():
            guesses.drop(
                name, "by its name a cost, not a feature. To use it, name it under `cost`."
            )


def guess_amount(guesses: Guesses, features: dict[str, pd.Series], y: np.ndarray) -> None:
    named = [name for name in features if _sounds_like_money(name, features[name])]
    named.sort(key=lambda name: (_AMOUNTS.isdisjoint(words_of(name)), len(words_of(name))))
    for name in named:
        if not (why_not := _unfit_as_amount(features[name], y)):
            also = could_also_be([other for other in named if other != name])
            return guesses.set("amount", name, f"by its name, the money at stake in a row.{also}")
        logger.warning("Column '%s' is not taken for the amount, because %s.", name, why_not)
    return None


def _unfit_as_amount(column: pd.Series, y: np.ndarray) -> str | None:
    if gaps := int(column.isna().sum()):
        return f"it is missing in {counted(gaps, 'row')}. To use it, correct or remove such rows"
    if (column < 0).mean() >= 0.5:
        return "half or more of it is negative, and a negative amount counts as a refund"
    if (column[y] == 0).mean() > 0.5:
        return "it is 0 for most positives, which could then never be flagged"
    return "it has fewer than three different values" if column.nunique() <= 2 else None


def _sounds_like_money(name: str, column: pd.Series) -> bool:
    words = words_of(name)
    if column.dtype != np.float64 or not words or _NOT_THE_AMOUNT.intersection(words):
        return False
    if _AMOUNTS.intersection(words) or words[-1].endswith("amount"):
        return True
    is_money = column.median() >= _MIN_TYPICAL or (column.dropna() % 1).any()
    return words[-1] in _LAST_WORDS and bool(is_money)
