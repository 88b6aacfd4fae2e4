"""The tutorial's raw log of card payments. It is synthetic, and says nothing about real fraud.

Each card has a usual amount and a few usual terminals. Fraud comes in three ways: a stolen card
is used in a short burst, a dishonest terminal pads charges for some weeks, and a few ordinary
payments are disputed, which nothing foretells.
"""

import numpy as np
import pandas as pd
from numpy.random import RandomState  # Unlike Generator's, its numbers are the same in any numpy.

from adacost_bench.base.arrays import Floats, Indices

_FIRST_DAY = pd.Timestamp("2025-02-01")
_LATER_MONTH = pd.Timestamp("2025-06-01")  # Labels from here on have not come in by tomorrow.
_TOMORROW = _LATER_MONTH + pd.Timedelta(days=7)
_DAYS = 150

_CARDS, _TERMINALS, _USUAL_TERMINALS = 1_000, 400, 6
_PAYMENTS_A_DAY = 500
_THEFTS, _DISHONEST_TERMINALS = 150, 24


def example_files() -> dict[str, bytes]:
    """The log so far, tomorrow's rows without labels, and a later month with all of its labels."""
    log = example_log()
    time = log["time"]
    as_known_today = log.assign(is_fraud=log["is_fraud"].astype("Int8").mask(time >= _LATER_MONTH))
    tables = {
        "example-log.csv": as_known_today[time < _TOMORROW],
        "example-tomorrow.csv": log[time.dt.normalize() == _TOMORROW].drop(columns="is_fraud"),
        "example-june.csv": log[time >= _LATER_MONTH],
    }
    return {
        name: table.to_csv(index=False, float_format="%.2f", lineterminator="\n").encode()
        for name, table in tables.items()
    }


def example_log(seed: int = 0) -> pd.DataFrame:
    """Every row with its label, in order of time."""
    random = RandomState(seed)
    usual_amounts = random.lognormal(np.log(35), 0.6, _CARDS)
    payments = _with_dishonest_terminals(_payments(usual_amounts, random), random)
    rows = pd.concat([payments, _thefts(usual_amounts, random)]).sort_values("day", kind="stable")
    rows = rows[rows["day"] < _DAYS].reset_index(drop=True)
    return pd.DataFrame(
        {
            "time": _FIRST_DAY + pd.to_timedelta((rows["day"] * 86_400).astype(int), unit="s"),
            "card": rows["card"].map("C{:04d}".format),
            "terminal": rows["terminal"].map("T{:03d}".format),
            "amount": rows["amount"].round(2),
            "is_fraud": rows["is_fraud"].astype(int),
        }
    )


def _payments(usual_amounts: Floats, random: RandomState) -> pd.DataFrame:
    count = _PAYMENTS_A_DAY * _DAYS
    cards = _uneven_choice(_CARDS, count, random)
    usual = _uneven_choice(_TERMINALS, _CARDS * _USUAL_TERMINALS, random).reshape(_CARDS, -1)
    terminals = np.where(
        random.rand(count) < 0.85,
        usual[cards, random.randint(_USUAL_TERMINALS, size=count)],
        random.randint(_TERMINALS, size=count),
    )
    price_levels = random.lognormal(0, 0.4, _TERMINALS)
    amounts = usual_amounts[cards] * price_levels[terminals] * random.lognormal(0, 0.5, count)
    is_refund = random.rand(count) < 0.01
    hours = random.normal(14.5, 4, count) % 24
    return pd.DataFrame(
        {
            "day": random.randint(_DAYS, size=count) + hours / 24,
            "card": cards,
            "terminal": terminals,
            "amount": np.where(is_refund, -amounts, amounts),
            "is_fraud": ~is_refund & (random.rand(count) < 0.001),
        }
    )


def _with_dishonest_terminals(payments: pd.DataFrame, random: RandomState) -> pd.DataFrame:
    starts, lengths = np.zeros((2, _TERMINALS))
    dishonest = random.choice(_TERMINALS, _DISHONEST_TERMINALS, replace=False)
    starts[dishonest] = random.uniform(-14, _DAYS, len(dishonest))
    lengths[dishonest] = random.uniform(14, 42, len(dishonest))
    terminals, count = payments["terminal"].to_numpy(), len(payments)
    age = payments["day"] - starts[terminals]
    active = (age >= 0) & (age < lengths[terminals]) & (payments["amount"] > 0)
    padded = active & (random.rand(count) < 0.6)
    return payments.assign(
        amount=payments["amount"] * np.where(padded, random.uniform(1.2, 3, count), 1),
        is_fraud=payments["is_fraud"] | padded,
    )


def _thefts(usual_amounts: Floats, random: RandomState) -> pd.DataFrame:
    """A thief tries the card with a small payment, and then spends at any hour and anywhere."""
    theft = np.repeat(np.arange(_THEFTS), 2 + random.poisson(2.5, _THEFTS))
    is_first = np.diff(theft, prepend=-1) > 0
    cards = random.randint(_CARDS, size=_THEFTS)[theft]
    waits = pd.Series(random.exponential(0.15, len(theft))).groupby(theft).cumsum()
    spent = usual_amounts[cards] * random.lognormal(np.log(3), 0.7, len(theft))
    return pd.DataFrame(
        {
            "day": random.uniform(0, _DAYS, _THEFTS)[theft] + waits,
            "card": cards,
            "terminal": random.randint(_TERMINALS, size=len(theft)),
            "amount": np.where(is_first, random.uniform(1, 10, len(theft)), spent),
            "is_fraud": True,
        }
    )


def _uneven_choice(options: int, count: int, random: RandomState) -> Indices:
    popularity = random.gamma(2, size=options)
    return random.choice(options, count, p=popularity / popularity.sum())
