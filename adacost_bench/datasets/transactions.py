"""One month of synthetic card transactions, drawn from the profiles in `fraud_profiles.py`."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from adacost_bench.base.arrays import BoolArray, Floats
from adacost_bench.datasets import fraud_profiles

FIRST_MONTH = np.datetime64("2025-01")

Fields = dict[str, np.ndarray | pd.Categorical]

_NO_YES = ("no", "yes")
_WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
_ENTRY_MODES = ("chip", "contactless", "swipe", "keyed", "stored")


class Month:
    """`is_fraud`, `times` and `fields` of month number `month`, with the rows in order of time.

    Its draws depend on the seed and its own number, and not on how many months there are.
    """

    def __init__(self, month: int, rows: int, frauds: int, seed: int) -> None:
        self._month, self._rows = month, rows
        self._rng = np.random.default_rng([seed, month])
        is_fraud = np.arange(rows) < frauds
        profile = self._profiles(is_fraud)
        times = self._times(profile)
        order = np.argsort(times, kind="stable")
        self.is_fraud, self.times, self._profile = is_fraud[order], times[order], profile[order]

        # What the bank never sees, and several fields depend on.
        self._wealth = self._around(1, 0.45)
        self._daily_habit = self._around(1, 0.6)

        account = self._account()
        purchase = self._purchase(np.asarray(account["usual_amount"]))
        checks = self._checks(purchase["channel"], np.asarray(purchase["amount"]))
        self.fields = purchase | checks | self._recent_use() | account

    def _profiles(self, is_fraud: BoolArray) -> np.ndarray:
        shares = fraud_profiles.fraudulent_shares(self._month)
        fraudulent = len(fraud_profiles.HONEST) + self._pick(shares)
        by_thief = is_fraud & ~self._chance(fraud_profiles.DISOWNED_SHARE)
        return np.where(by_thief, fraudulent, self._pick(fraud_profiles.honest_shares(self._month)))

    def _times(self, profile: np.ndarray) -> np.ndarray:
        start = FIRST_MONTH + np.timedelta64(self._month, "M")
        days = np.arange(start, start + np.timedelta64(1, "M"), dtype="datetime64[D]")
        at_night = self._chance(_trait("night", profile))
        hour = np.where(at_night, self._whole_numbers(6), self._pick(fraud_profiles.DAYTIME_HOURS))
        seconds = 3600 * hour + self._whole_numbers(3600)
        return days[self._whole_numbers(len(days))] + seconds.astype("timedelta64[s]")

    def _account(self) -> Fields:
        profile = self._shown_profile()
        months_open = np.ceil(self._rng.gamma(1.4, 50, self._rows))
        card_age = self._whole_numbers(np.where(self._has("new_card", profile), 30, 1460))
        just_moved = self._has("just_moved", profile)
        since_move = self._whole_numbers(np.where(just_moved, 45, 2500))
        since_move = np.minimum(since_move, np.where(since_move < 365, 30 * months_open, np.inf))
        age = np.minimum(np.floor(18 + months_open / 12 + self._rng.gamma(3, 7, self._rows)), 95)
        limit = self._around(5000 * self._wealth, 0.5)
        usual = self._around(60 * self._wealth, 0.25).round(2)
        return {
            "card_type": _named(np.digitize(limit, [6000, 12000]), ("classic", "gold", "platinum")),
            "credit_limit": 500 * np.ceil(limit / 500),
            "limit_used_pct": np.floor(100 * self._rng.beta(1.2, 2.6, self._rows)),
            "usual_amount": np.where(months_open > 3, usual, np.nan),
            "account_age_months": months_open,
            "card_age_days": np.minimum(card_age, 30 * months_open),
            "days_since_address_change": np.where(since_move < 365, since_move, np.nan),
            "cardholder_age": np.where(self._chance(0.04), np.nan, age),
            "home_region": _named(self._pick((3, 4, 2, 3)), ("north", "south", "east", "west")),
            "past_disputes": self._rng.poisson(np.where(self.is_fraud, 0.3, 0.2)),
        }

    def _purchase(self, usual_amount: Floats) -> Fields:
        profile = self._shown_profile()
        channel = _named(
            self._pick_by_profile(fraud_profiles.CHANNELS, profile), fraud_profiles.CHANNELS
        )
        merchant = self._merchant(profile, is_cash=channel == "cash machine")
        amount = self._amount(profile, merchant)
        days = self.times.astype("datetime64[D]")
        return {
            "amount": amount,
            "amount_to_usual": (amount / usual_amount).round(2),
            "hour": (self.times - days) // np.timedelta64(1, "h"),
            "weekday": _named(pd.DatetimeIndex(self.times).day_of_week, _WEEKDAYS),
            "channel": channel,
            "merchant_category": merchant,
            **self._place(is_remote=channel.isin(["online", "phone"])),
        }

    def _merchant(self, profile: np.ndarray, is_cash: BoolArray) -> pd.Categorical:
        # Each quarter, thieves favour another kind of goods that are easy to sell on.
        favourites = ("electronics", "gift cards", "travel", "clothing", "jewellery")
        favourite = favourites[self._month // 3 % len(favourites)]
        boost = [1] * len(fraud_profiles.HONEST) + [2.5] * len(fraud_profiles.FRAUDULENT)
        table = {
            **fraud_profiles.MERCHANTS,
            favourite: np.multiply(fraud_profiles.MERCHANTS[favourite], boost),
        }
        codes = np.where(is_cash, len(table), self._pick_by_profile(table, profile))
        return _named(codes, [*table, "cash"])

    def _amount(self, profile: np.ndarray, merchant: pd.Categorical) -> Floats:
        price = np.array([fraud_profiles.TYPICAL_PRICE[name] for name in merchant.categories])
        price_level = 1.03 ** (self._month / 12) * (
            1 + 0.06 * fraud_profiles.season(self._month, peak=11)
        )
        median = price[merchant.codes] * price_level * self._wealth * _trait("spend", profile)
        # Student's t in the exponent gives a heavier tail than the log-normal's.
        amount = np.clip(median * np.exp(0.6 * self._rng.standard_t(8, self._rows)), 0.5, 25_000)
        notes = np.minimum(20 * np.ceil(amount / 20), 1000)
        return np.where(merchant == "cash", notes, amount.round(2))

    def _place(self, is_remote: BoolArray) -> Fields:
        profile = self._shown_profile()
        abroad = self._has("abroad", profile)
        km = self._around(_trait("km", profile), 1.1) + abroad * self._around(1200, 0.8)
        dispute_rate = self._around(_trait("dispute_rate", profile), 0.8).round(1)
        return {
            "merchant_dispute_rate": np.where(self._chance(0.06), np.nan, dispute_rate),
            "new_merchant": _named(self._has("new_merchant", profile), _NO_YES),
            "abroad": _named(abroad, _NO_YES),
            "km_from_home": np.where(is_remote, np.nan, np.minimum(km, 20_000).round()),
        }

    def _checks(self, channel: np.ndarray | pd.Categorical, amount: Floats) -> Fields:
        profile = self._shown_profile()
        online, at_machine = channel == "online", channel == "cash machine"
        remote = online | (channel == "phone")
        new_device = self._has("new_device", profile)
        stored = online & ~new_device & self._chance(0.5)
        swiped = self._has("swiped", profile)
        tap_rate = 0.35 + 0.4 * fraud_profiles.progress(self._month)
        tapped = ~remote & ~swiped & ~at_machine & (amount <= 100) & self._chance(tap_rate)
        entry_mode = np.select([stored, remote, swiped, tapped], [4, 3, 2, 1], 0)
        pin_used = at_machine | (self._has("pin", profile) & ~tapped)
        address_checked = remote & self._chance(0.85)
        return {
            "entry_mode": _named(entry_mode, _ENTRY_MODES),
            "pin_used": _named(pin_used, _NO_YES, known=~remote),
            "cvv_match": _named(~self._has("wrong_cvv", profile), _NO_YES, known=remote & ~stored),
            "address_match": _named(~self._has("wrong_address", profile), _NO_YES, address_checked),
            "new_device": _named(new_device, _NO_YES, known=online),
        }

    def _recent_use(self) -> Fields:
        profile = self._shown_profile()
        burst = self._rng.poisson(self._around(_trait("burst", profile), 0.5))
        count = self._rng.poisson(self._daily_habit) + burst
        # The latest of `count` transactions that are spread over the day, or over a burst's hours.
        window = np.where(burst > 0, 360, 1440)
        today = window * self._rng.beta(1, np.maximum(count, 1))
        earlier = 1440 * (1 + self._rng.exponential(1 / self._daily_habit))
        spent = 60 * self._wealth * (count - burst + burst * _trait("spend", profile))
        return {
            "minutes_since_last": np.floor(np.where(count > 0, today, earlier)),
            "count_24h": count,
            "spend_24h": self._around(spent, 0.6).round(2),
            "declines_24h": self._rng.poisson(_trait("declines", profile)),
            "count_30d": count + self._rng.poisson(29 * self._daily_habit),
        }

    def _shown_profile(self) -> np.ndarray:
        """The profile that one group of fields follows."""
        other = self._pick(fraud_profiles.honest_shares(self._month))
        return np.where(self._chance(fraud_profiles.OUT_OF_CHARACTER), other, self._profile)

    def _has(self, trait: str, profile: np.ndarray) -> BoolArray:
        return self._chance(_trait(trait, profile))

    def _chance(self, probability: float | Floats) -> BoolArray:
        return self._rng.random(self._rows) < probability

    def _around(self, median: float | Floats, spread: float) -> Floats:
        return median * np.exp(spread * self._rng.standard_normal(self._rows))

    def _whole_numbers(self, below: int | np.ndarray) -> np.ndarray:
        return self._rng.integers(below, size=self._rows)

    def _pick(self, weights: ArrayLike) -> np.ndarray:
        shares = np.asarray(weights, dtype=float)
        return self._rng.choice(len(shares), self._rows, p=shares / shares.sum())

    def _pick_by_profile(self, table: Mapping[str, ArrayLike], profile: np.ndarray) -> np.ndarray:
        """For each row a line of the table, drawn by the weights in its profile's column."""
        ends = np.array(list(table.values())).cumsum(axis=0)
        point = self._rng.random(self._rows) * ends[-1, profile]
        return (point >= ends[:-1, profile]).sum(axis=0)


def _trait(name: str, profile: np.ndarray) -> Floats:
    return np.array(fraud_profiles.TRAITS[name], dtype=float)[profile]


def _named(
    codes: ArrayLike, names: Iterable[str], known: BoolArray | bool = True
) -> pd.Categorical:
    return pd.Categorical.from_codes(np.where(known, np.asarray(codes, np.int8), -1), list(names))
