"""What a model answered for each test row, and the compact bytes in which that is stored."""

import json
from dataclasses import dataclass
from typing import Any

import numpy as np

from adacost_bench.base.arrays import BoolArray, Floats, Indices


@dataclass(frozen=True, eq=False)
class Answers:
    """Stored numbers have single precision, about seven digits, except for those in `_TOTALS`."""

    # An entry for each test row.
    places: Indices  # Its number in its table, from 0.
    target: np.ndarray  # Booleans; or the classes' indices; or numbers for regression.
    scores: Floats  # With many classes, a column for each.
    # With many classes, the class that the action names. None if it names none, and for regression.
    flags: np.ndarray | None = None
    weights: Floats | None = None  # Only figures read them, so they are stored to three digits.
    blocks: Indices | None = None  # As `Rows.blocks`.
    are_probabilities: bool = False
    # An entry for each row that was decided wrongly: its cost factor times its weight.
    mistake_costs: Floats | None = None
    # For dated rows, an entry for each day that has any.
    days: np.ndarray | None = None
    daily_loss: Floats | None = None
    daily_loss_flag_none: Floats | None = None
    daily_flags: Floats | None = None
    # For dated rows, what all days together save under each of `losses.daily.CAPACITIES`, up
    # to the first that no day would use up.
    saved_by_capacity: Floats | None = None
    # The rest is stored where the config names the actions.
    actions: Indices | None = None  # For each row, an index into `DatasetInfo.actions`.
    mistaken: BoolArray | None = None  # The rows of `mistake_costs`.
    rows_by_outcome: Floats | None = None  # (classes, actions), as is the next.
    loss_by_outcome: Floats | None = None
    constant_losses: Floats | None = None  # For each action, the loss if every row got it.

    @property
    def excess(self) -> Floats:
        """What each row lost beyond the right answer."""
        if self.mistake_costs is None:
            squares = np.square(self.target - self.scores)
            return squares if self.weights is None else squares * self.weights
        mistaken = self.flags != self.target if self.mistaken is None else self.mistaken
        excess = np.zeros(len(self.target))
        excess[mistaken] = self.mistake_costs
        return excess


def to_bytes(answers: Answers) -> bytes:
    """A line of JSON and then the arrays, laid out so that they compress well."""
    arrays = {name: value for name, value in vars(answers).items() if isinstance(value, np.ndarray)}
    header: dict[str, Any] = {"are_probabilities": answers.are_probabilities, "arrays": []}
    if answers.weights is not None:
        header["weight_unit"] = unit = float(answers.weights.max(initial=0) / _LARGEST_WEIGHT) or 1
        arrays["weights"] = (answers.weights / unit).astype("<f2")
    parts = []
    for name, values in arrays.items():
        kind, part = _encode(values.T.ravel(), is_total=name in _TOTALS)
        header["arrays"].append([name, kind, values.size, len(part), *values.shape[1:]])
        parts.append(part)
    return b"\n".join([json.dumps(header, separators=(",", ":")).encode(), b"".join(parts)])


def from_bytes(content: bytes) -> Answers:
    line, _, body = content.partition(b"\n")
    header, start = json.loads(line), 0
    arrays: dict[str, Any] = {}
    for name, kind, length, size, *columns in header["arrays"]:
        values = _decode(kind, length, np.frombuffer(body, np.uint8, size, start))
        arrays[name] = values.reshape(columns[0], -1).T if columns else values
        start += size
    if "weights" in arrays:
        arrays["weights"] *= header["weight_unit"]
    return Answers(**arrays, are_probabilities=header["are_probabilities"])


_LARGEST_WEIGHT = 2.0**15  # Near the top of half precision's range.
_TOTALS = ("rows_by_outcome", "loss_by_outcome", "constant_losses")


def _encode(values: np.ndarray, is_total: bool) -> tuple[str, bytes]:
    if values.dtype == bool:
        return "bits", np.packbits(values).tobytes()
    if values.dtype.kind == "f":
        kind = "<f8" if is_total else "<f2" if values.itemsize == 2 else "<f4"
        with np.errstate(over="ignore"):
            numbers = values.astype(kind)
    else:
        kind = "days" if values.dtype.kind == "M" else "steps"
        numbers = np.diff(values.astype(np.int64), prepend=0).astype("<i4")
    # All first bytes, then all second bytes and so on: the high bytes of neighbours are alike.
    return kind, numbers.view(np.uint8).reshape(-1, numbers.itemsize).T.tobytes()


def _decode(kind: str, length: int, content: np.ndarray) -> np.ndarray:
    if kind == "bits":
        return np.unpackbits(content, count=length).astype(bool)
    stored = np.dtype(kind if kind.startswith("<f") else "<i4")
    numbers = content.reshape(stored.itemsize, length).T.ravel().view(stored)
    if stored.kind == "f":
        return numbers.astype(np.float64)
    return numbers.cumsum(dtype=np.int64).astype("datetime64[D]" if kind == "days" else np.intp)
