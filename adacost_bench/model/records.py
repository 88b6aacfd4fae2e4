"""What a saved model says about its own training."""

from pydantic import BaseModel, ConfigDict, NonNegativeInt, PositiveInt


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Origin(_Record):
    """What a model was trained on, and how."""

    algorithm: str  # Its label in the config.
    dataset: str
    rows: PositiveInt
    positives: NonNegativeInt | None  # None for regression and for many classes.
    target: str  # In the user's words, such as "is_fraud = yes"; for regression, the column.
    period: tuple[str, str] | None = None  # The first and the last day.
    synthetic: bool = False
    caveat: str = ""
    seed: int = 0


class RuleEvidence(_Record):
    """A rule in words, and how it fared on the training rows."""

    conditions: str
    flags: bool  # Whether it speaks for a flag or against one.
    rows: NonNegativeInt
    positives: NonNegativeInt
    rounds: PositiveInt = 1  # How many rounds of an ensemble found it, with these limits or others.
    share: float = 1.0  # Of the votes that an ensemble's rules cast for its side.
    label: str = ""  # Of many classes, the one that it is about. Its rows are then the positives.


class Outcomes(_Record):
    """What a model's flags came to on some labelled rows."""

    rows: float  # With weights, the real rows that they stand for. So are the other counts.
    positives: float
    flags: float
    true_flags: float
    loss: float
    loss_flag_none: float
    loss_flag_all: float
    predicted_positives: float | None = None  # The sum of the scores, if they are probabilities.
    savings: float | None = None  # None where the loss without a model is 0 or less.
    savings_error: float = 0.0  # Its standard error.


class Evidence(_Record):
    """What `train` measures on its rows, for `explain` and `evaluate`."""

    rules: tuple[RuleEvidence, ...] = ()
    importances: dict[str, float] = {}  # The rise in loss when a column is shuffled.
    # Their standard errors. Format 1 has none, and measured on rows that were not held out.
    importance_errors: dict[str, float] = {}
    # The same two for features that come and go together, as an entity's or a related table's do.
    group_importances: dict[str, float] = {}
    group_errors: dict[str, float] = {}
    sampled_rows: NonNegativeInt = 0  # How many rows the importances were measured on.
    class_causes: dict[str, dict[str, float]] = {}  # For each of many classes, its leading terms.
    choice: str = ""  # As in `FitFacts`, and so are the next two.
    trials: dict[str, float] = {}
    shares: dict[str, float] = {}
    expectation: Outcomes | None = None  # On rows that were held out from a fit like this one.
    baseline: str = ""  # The label of the config's, if it had one.
    baseline_loss: float | None = None  # On the rows of `expectation`.
