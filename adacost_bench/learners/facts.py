"""What a fit has to report, besides its scorer."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class FitFacts:
    skipped_rounds: int = 0
    training_cost: list[float] | None = None  # After each round, for boosters, as is `bound`.
    bound: list[float] | None = None
    choice: str = ""  # What a learner that chooses for itself chose.
    trials: Mapping[str, float] = field(default_factory=dict)  # Each candidate's held-out loss.
    shares: Mapping[str, float] = field(default_factory=dict)  # Of the members of a blend.
