"""How much work `auto` does at each level of `effort`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Effort:
    members: tuple[str, ...]
    folds: int
    enough_held_out: int  # Rows of the rarer class. Once they are held out, no fold is added.
    common_rows: int  # The common class is thinned to this many.


_USUAL = ("shallow-trees", "deep-trees", "additive", "forest", "logistic")

EFFORTS = {
    "quick": Effort(("shallow-trees", "logistic"), 3, 500, 30_000),
    "default": Effort(_USUAL, 4, 1500, 100_000),
    "thorough": Effort((*_USUAL, "boosted-rules"), 8, 10_000, 1_000_000),
}
