"""How much work `auto` does at each level of `effort`."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Effort:
    members: tuple[str, ...]
    folds: int
    enough_held_out: int  # Rows of the rarer class. Once they are held out, no fold is added.
    common_rows: int  # The common class is thinned to this many.
    pace: float = 1.0  # Multiplies the learning rates of boosted trees.
    forest_rows: int = 20_000  # On more rows, the forest is slow and gets hardly any share.
    only_for_two_classes: tuple[str, ...] = ()  # Members not worth a fit for each of many.

    def for_many_classes(self) -> "Effort":
        members = tuple(name for name in self.members if name not in self.only_for_two_classes)
        return replace(self, members=members)


_USUAL = ("shallow-trees", "medium-trees", "deep-trees", "additive", "forest", "logistic")

EFFORTS = {
    "quick": Effort(
        ("shallow-trees", "deep-trees", "logistic"),
        folds=4,
        enough_held_out=300,
        common_rows=30_000,
        pace=2.0,
    ),
    "default": Effort(
        _USUAL,
        folds=4,
        enough_held_out=1500,
        common_rows=100_000,
        only_for_two_classes=("medium-trees", "additive"),
    ),
    "thorough": Effort(
        (*_USUAL, "boosted-rules"),
        folds=8,
        enough_held_out=5000,
        common_rows=1_000_000,
        pace=0.5,
        forest_rows=100_000,
    ),
}
