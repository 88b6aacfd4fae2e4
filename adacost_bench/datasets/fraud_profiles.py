"""The assumptions behind synthetic-fraud: who makes a transaction, and how each kind behaves.

Every transaction follows one of ten profiles, five honest and five fraudulent. Each fraudulent
profile shares its most telling trait with an honest one, so that only combinations of fields
tell them apart. The numbers are invented to be plausible; none is fitted to real data.
"""

import numpy as np

from adacost_bench.base.arrays import Floats

HONEST = ("everyday", "online", "travel", "big purchase", "moved house")
FRAUDULENT = ("stolen card", "counterfeit", "stolen number", "takeover", "card testing")

# A cardholder who disowns a purchase of their own leaves no trace in its fields.
DISOWNED_SHARE = 0.12
# The chance that a group of fields follows a random honest profile, and not the row's own.
OUT_OF_CHARACTER = 0.25

# fmt: off
# Columns:          every  onlin  travl  big    moved  stole  count  numbr  takeo  test
TRAITS = {
    # The amount, as a multiple of what this cardholder spends at this kind of merchant
    "spend":        (0.9,   1.0,   1.5,   5.0,   1.8,   1.7,   2.4,   2.0,   4.0,   0.08),
    # Chances
    "night":        (0.03,  0.10,  0.14,  0.02,  0.05,  0.28,  0.16,  0.25,  0.18,  0.40),
    "abroad":       (0.01,  0.10,  0.45,  0.04,  0.02,  0.04,  0.40,  0.32,  0.12,  0.45),
    "new_merchant": (0.15,  0.35,  0.85,  0.70,  0.75,  0.70,  0.90,  0.80,  0.80,  0.92),
    "swiped":       (0.12,  0.12,  0.25,  0.10,  0.12,  0.20,  0.80,  0.30,  0.12,  0.30),
    "pin":          (0.55,  0.55,  0.55,  0.85,  0.60,  0.12,  0.25,  0.20,  0.65,  0.10),
    "wrong_cvv":    (0.02,  0.02,  0.03,  0.02,  0.03,  0.03,  0.25,  0.14,  0.02,  0.40),
    "wrong_address": (0.05, 0.07,  0.15,  0.06,  0.40,  0.45,  0.45,  0.40,  0.10,  0.60),
    "new_device":   (0.10,  0.12,  0.35,  0.15,  0.35,  0.80,  0.80,  0.75,  0.85,  0.90),
    "just_moved":   (0.01,  0.01,  0.01,  0.03,  0.75,  0.01,  0.01,  0.01,  0.65,  0.01),
    "new_card":     (0.03,  0.03,  0.03,  0.04,  0.25,  0.12,  0.02,  0.02,  0.55,  0.02),
    # Medians
    "km":           (6,     6,     600,   18,    35,    15,    450,   200,   90,    200),
    "dispute_rate": (0.8,   1.6,   1.2,   1.2,   1.1,   1.2,   1.5,   2.8,   2.2,   4.0),
    # Means for the past 24 hours: transactions beyond the cardholder's habit, and declines
    "burst":        (0.1,   0.4,   1.8,   0.4,   1.5,   3.2,   1.8,   1.4,   1.6,   4.5),
    "declines":     (0.03,  0.06,  0.15,  0.12,  0.10,  0.55,  0.40,  0.35,  0.25,  1.6),
}

# Relative frequencies
CHANNELS = {
    "store":        (88,    4,     70,    58,    55,    80,    76,    1,     25,    2),
    "cash machine": (7,     0,     10,    1,     4,     6,     22,    0,     14,    0),
    "online":       (4,     90,    17,    35,    36,    12,    2,     87,    53,    93),
    "phone":        (1,     6,     3,     6,     5,     2,     0,     12,    8,     5),
}
MERCHANTS = {
    "groceries":    (32,    7,     8,     1,     14,    16,    11,    2,     2,     2),
    "fuel":         (15,    0,     10,    0,     7,     15,    16,    0,     1,     4),
    "restaurant":   (22,    8,     27,    1,     10,    8,     5,     4,     1,     5),
    "pharmacy":     (8,     4,     3,     1,     3,     6,     4,     2,     1,     2),
    "clothing":     (8,     20,    9,     9,     6,     18,    16,    16,    12,    4),
    "home":         (7,     11,    1,     30,    38,    5,     8,     6,     9,     2),
    "electronics":  (2,     11,    2,     26,    12,    14,    20,    26,    32,    5),
    "jewellery":    (1,     1,     2,     8,     1,     6,     9,     5,     14,    1),
    "travel":       (2,     8,     35,    22,    4,     2,     5,     16,    10,    3),
    "digital":      (1,     27,    2,     1,     4,     2,     1,     13,    5,     64),
    "gift cards":   (2,     3,     1,     1,     1,     8,     5,     10,    13,    8),
}
TYPICAL_PRICE = {
    "groceries": 42, "fuel": 38, "restaurant": 30, "pharmacy": 22, "clothing": 62, "home": 75,
    "electronics": 115, "jewellery": 150, "travel": 140, "digital": 14, "gift cards": 55,
    "cash": 80,
}
DAYTIME_HOURS = (1, 0, 0, 0, 0, 1, 2, 4, 6, 7, 8, 9, 11, 10, 9, 9, 10, 11, 11, 9, 7, 5, 3, 2)
# fmt: on


def honest_shares(month: int) -> Floats:
    """Travel peaks in July and big purchases in December, while online shopping grows."""
    online = 22 + 10 * progress(month)
    travel, big = 7 * (1 + 0.4 * season(month, peak=6)), 6 * (1 + 0.3 * season(month, peak=11))
    return _shares(58, online, travel, big, 3)


def fraudulent_shares(month: int) -> Floats:
    """Fraud moves from counterfeit cards to takeovers, and card testing comes in waves."""
    moved = progress(month)
    testing = 10 * (1 + 0.6 * np.sin(2 * np.pi * month / 5))
    return _shares(20, 32 - 26 * moved, 28 + 10 * moved, 8 + 18 * moved, testing)


def progress(month: int) -> float:
    """How far the lasting trends have gone: 0 at the start, 0.63 after a year, never 1."""
    return float(1 - np.exp(-month / 12))


def season(month: int, peak: int) -> float:
    """1 in the month `peak` of each year (January is 0), and -1 half a year from it."""
    return float(np.cos(2 * np.pi * (month - peak) / 12))


def _shares(*weights: float) -> Floats:
    return np.array(weights) / sum(weights)
