"""Counts of wins, which are always given with how many of them are significant."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self


@dataclass(frozen=True)
class Wins:
    won: int
    tied: int
    lost: int
    significant_wins: int
    significant_losses: int

    @classmethod
    def count(cls, outcomes: Iterable[tuple[float, bool]]) -> Self:
        """From each case's lead over a rival, and whether that lead is significant."""
        found = list(outcomes)
        won = [significant for lead, significant in found if lead > 0]
        lost = [significant for lead, significant in found if lead < 0]
        return cls(len(won), len(found) - len(won) - len(lost), len(lost), sum(won), sum(lost))

    @property
    def cases(self) -> int:
        return self.won + self.tied + self.lost

    @property
    def brief(self) -> str:
        """Such as "39 (1) / 1 / 8 (0)". `LEGEND` explains it."""
        won, lost = self.significant_wins, self.significant_losses
        return f"{self.won} ({won}) / {self.tied} / {self.lost} ({lost})"

    def __str__(self) -> str:
        return (
            f"wins {self.won} of {self.cases} ({self.significant_wins} significant) and loses"
            f" {self.lost} ({self.significant_losses} significant)"
        )


LEGEND = "Counts are won / tied / lost, with the number that are significant in brackets."
