"""The tutorial's raw log of card payments. It is synthetic, and says nothing about real fraud.

Each card has a usual amount and a few usual terminals. Fraud comes in three ways: a stolen card
is used in a short burst, a dishonest terminal pads charges for some weeks, and a few ordinary
payments are disputed, which nothing foretells. Some thieves take a new card from the post,
and some first break into its account, which the table of logins shows.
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
_LOGINS_A_DAY, _NEW_CARDS_A_DAY = 100, 2
_THEFTS, _DISHONEST_TERMINALS = 150, 24


def example_files() -> dict[str, bytes]:
    """The log so far, tomorrow's rows without labels, a later month with labels, and the logins."""
    log, logins = example_tables()
    time = log["time"]
    as_known_today = log.assign(is_fraud=log["is_fraud"].astype("Int8").mask(time >= _LATER_MONTH))
    tables = {
        "example-log.csv": as_known_today[time < _TOMORROW],
        "example-tomorrow.csv": log[time.dt.normalize() == _TOMORROW].drop(columns="is_fraud"),
        "example-june.csv": log[time >= _LATER_MONTH],
        "example-logins.csv": logins,
    }
    return {
        name: table.to_csv(index=False, float_format="%.2f", lineterminator="\n").encode()
        for name, table in tables.items()
    }


def example_tables(seed: int = 0) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Every payment with its label, and every login, each in order of time."""
    random = RandomState(seed)
    usual_amounts = random.lognormal(np.log(35), 0.6, _CARDS)
    payments = _with_dishonest_terminals(_payments(usual_amounts, random), random)
    thefts = _thefts(usual_amounts, random)
    starts = thefts.drop_duplicates("theft")
    way = random.choice(["post", "account", "pocket"], len(starts), p=[0.35, 0.45, 0.2])
    rows = _in_order(payments, thefts)
    issues = _issues(starts[way == "post"], random)
    issued = pd.merge_asof(rows, issues, left_on="day", right_on="issued", by="card")["issued"]
    log = pd.DataFrame(
        {
            "time": _times(rows["day"]),
            "card": rows["card"].map("C{:04d}".format),
            "card_issued": _times(issued),
            "terminal": rows["terminal"].map("T{:03d}".format),
            "amount": rows["amount"].round(2),
            "is_fraud": rows["is_fraud"].astype(int),
        }
    )
    logins = _logins(starts[way == "account"], random)
    logins = logins.assign(time=_times(logins["day"]), card=logins["card"].map("C{:04d}".format))
    return log, logins[["time", "card", "device", "failed_attempts"]]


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
            "theft": theft,
        }
    )


def _issues(thefts: pd.DataFrame, random: RandomState) -> pd.DataFrame:
    """The days on which each card was issued, and replaced."""
    replaced = _NEW_CARDS_A_DAY * _DAYS
    cards = np.arange(_CARDS), random.randint(_CARDS, size=replaced), thefts["card"]
    days = (
        random.uniform(-1_500, 0, _CARDS),
        random.uniform(0, _DAYS, replaced),
        thefts["day"] - random.uniform(1, 4, len(thefts)),
    )
    issues = pd.DataFrame({"card": np.concatenate(cards), "issued": np.floor(np.concatenate(days))})
    return issues.sort_values("issued", kind="stable")


def _logins(thefts: pd.DataFrame, random: RandomState) -> pd.DataFrame:
    """A thief guesses the password on a new device, some hours before the first payment."""
    count = _LOGINS_A_DAY * _DAYS
    honest = {
        "day": random.uniform(0, _DAYS, count),
        "card": random.randint(_CARDS, size=count),
        "device": np.where(random.rand(count) < 0.05, "new", "known"),
        "failed_attempts": random.poisson(0.2, count),
    }
    thieves = {
        "day": thefts["day"] - random.exponential(0.2, len(thefts)),
        "card": thefts["card"],
        "device": "new",
        "failed_attempts": random.poisson(2.5, len(thefts)),
    }
    return _in_order(pd.DataFrame(honest), pd.DataFrame(thieves))


def _in_order(*parts: pd.DataFrame) -> pd.DataFrame:
    rows = pd.concat(parts).sort_values("day", kind="stable")
    return rows[rows["day"] < _DAYS].reset_index(drop=True)


def _times(days: pd.Series) -> pd.Series:
    return _FIRST_DAY + pd.to_timedelta((days * 86_400).astype(int), unit="s")


def _uneven_choice(options: int, count: int, random: RandomState) -> Indices:
    popularity = random.gamma(2, size=options)
    return random.choice(options, count, p=popularity / popularity.sum())
