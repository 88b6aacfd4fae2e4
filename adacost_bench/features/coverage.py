"""Warnings that the earlier rows at hand give other features than training's would."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from adacost_bench.base.arrays import Floats
from adacost_bench.base.durations import length_in_words
from adacost_bench.base.stored import stored
from adacost_bench.features.log import Log, paired
from adacost_bench.formatting.text import counted
from adacost_bench.splits.timeline import in_words

_SECOND = 10**6
_DAY = 86_400 * _SECOND
_ROWS_TO_PROFILE = 500_000
_MIN_ROWS = 10  # Fewer blank or repeated rows than this are no sign of anything.
_MIN_ROWS_IN_A_HOLE = 20  # How many the pace of the other rows would have put there.
_MIN_REPEAT_RISE = 0.005
_MIN_BLANK_RISE = 0.1
_MAX_UNLABELLED_SHARE = 0.1
_ROWS_TO_EXPECT_A_KNOWN_ID = 100
_MIN_NEW_RISE = 0.1
_ROWS_FOR_A_MEDIAN = 20
_UNIT_FACTOR = 30  # Cents are 100 times as large, and no ordinary day comes near that.
_SPREADSHEET_DIGITS = 15


@stored("log-profile")
@dataclass(frozen=True)
class LogProfile:
    """What was ordinary in a training log, so that a damaged copy stands out."""

    start: int  # Its first time, in microseconds.
    pause: int  # The longest time without a row.
    repeat_share: float  # Of the rows, with an earlier row's time, ids and values.
    blank_shares: dict[str, float]
    medians: dict[str, float] = field(default_factory=dict)  # Of each column's positive numbers.
    novelty: dict[str, float] = field(default_factory=dict)  # The share that may be new categories.

    @classmethod
    def of(cls, log: Log, categories: Collection[str] = ()) -> Self:
        """`categories` names the values that are codes."""
        if not len(log):
            return cls(0, 0, 0.0, {})
        times = log.times[log.in_time_order]
        pauses = np.sort(np.diff(times, prepend=times[0]))
        # Any ordinary pause, such as a weekend, comes twice in three weeks. An outage does not.
        is_long = len(pauses) > 2 and times[-1] - times[0] >= 21 * _DAY
        latest = log.take(log.in_time_order[-_ROWS_TO_PROFILE:])
        blank_shares = {name: float(blank.mean()) for name, blank in _blanks(latest)}
        pause = int(pauses[-2 if is_long else -1])
        numbers = (name for name in latest.values if name not in categories)
        medians = {name: median for name in numbers if (median := _median(latest.values[name]))}
        # Good and Turing's estimate: as many are new as were seen just once.
        counts = {name: pd.Series(latest.values[name]).value_counts() for name in categories}
        novelty = {name: float((each == 1).sum() / len(latest)) for name, each in counts.items()}
        repeat_share = _repeats(latest) / len(latest)
        return cls(int(times[0]), pause, repeat_share, blank_shares, medians, novelty)

    @classmethod
    def assumed(cls, table: Log) -> Self:
        """For a model of format 2, which has none: the table's own, with room for a weekend."""
        own = cls.of(table)
        return cls(0, 2 * _DAY, own.repeat_share, own.blank_shares)

    def of_columns(self, names: tuple[str, ...]) -> Self:
        shares = {name: share for name, share in self.blank_shares.items() if name in names}
        return replace(self, blank_shares=shares)


def damage(subject: str, log: Log, usual: LogProfile) -> Iterator[str]:
    """Doubled rows and blank columns. `subject` is such as "The history"."""
    repeats, share = _repeats(log), usual.repeat_share
    rise = max(_MIN_REPEAT_RISE, min(share, (1 - share) / 4))
    if repeats >= _MIN_ROWS and repeats > (share + rise) * len(log):
        yield (
            f"{subject} repeats an earlier row in {repeats:,} of {len(log):,} rows, where"
            f" {share:.1%} is usual. Each copy counts, so remove rows that were loaded twice."
        )
    for name, blank in _blanks(log):
        count, share = int(blank.sum()), usual.blank_shares.get(name, 1.0)
        # Three standard errors keep a small table from being blamed for chance.
        rise = _MIN_BLANK_RISE + 3 * np.sqrt(share * (1 - share) / max(len(log), 1))
        if count >= _MIN_ROWS and count > (share + rise) * len(log):
            yield (
                f"{subject} is blank in the column '{name}' in {count:,} of {len(log):,} rows,"
                f" where {share:.1%} is usual. The features that are made from it are unreliable."
            )


def hole(subject: str, times: np.ndarray, start: int, end: int, pause: int) -> Iterator[str]:
    """The longest stretch from `start` to `end` without a row, if it is twice the usual `pause`."""
    inside = np.sort(times[(times > start) & (times < end)])
    edges = np.concatenate([[start], inside, [end]])
    longest = int(np.diff(edges).argmax())
    first, last = int(edges[longest]), int(edges[longest + 1])
    length, rest = last - first, max(end - start - (last - first), 1)
    if length >= 2 * pause and len(inside) * length >= _MIN_ROWS_IN_A_HOLE * rest:
        yield (
            f"{subject} has no rows from {_moment(first)} to {_moment(last)}, which is far longer"
            " than its usual pauses. Scores are unreliable. Add the rows in between."
        )


def too_little(
    times: np.ndarray, earliest: int, start: int, reach: int, min_pause: int
) -> Iterator[str]:
    """A history that starts late or ends early, for a table that starts at `start`.

    `times` are of the rows in reach, and `earliest` may be of one that is out of it.
    """
    needed = start - reach
    if earliest > needed + min(_DAY, reach // 10):
        given = "there are no earlier rows"
        if earliest < start:
            given = f"the history starts only on {_moment(earliest)}"
        yield (
            f"The history features look back {length_in_words(reach // _SECOND)}, and {given}."
            f" Scores before {_moment(earliest + reach)} are unreliable."
            f" Give the rows from {_moment(needed)} on as history."
        )
    before = np.sort(times[times < start])
    # A log that is quiet at night or at weekends may pause for as long before the table.
    usual_pause = np.append(np.diff(before), min_pause).max()
    if earliest < start and (not before.size or start - before[-1] > 1.5 * usual_pause):
        ends = f"on {_moment(before[-1])}" if before.size else f"before {_moment(needed)}"
        yield (
            f"The history ends {ends}, well before the table starts on {_moment(start)}."
            " Scores are unreliable. Add the rows in between to the history."
        )


def missing_labels(log: Log, delay_seconds: int, end: int) -> Iterator[str]:
    due = log.known_labels[log.times < end - delay_seconds * _SECOND]
    if (missing := int(np.isnan(due).sum())) > _MAX_UNLABELLED_SHARE * len(due):
        yield (
            f"The label is missing in {missing:,} of the {counted(len(due), 'row')} older than the"
            f" label delay of {length_in_words(delay_seconds)}. The history features use those"
            " labels, so give the target column wherever it is known."
        )


def unmatched_ids(
    column: str, ours: pd.Categorical, theirs: pd.Categorical, other: str, *, must_meet: bool
) -> Iterator[str]:
    """Ids that the table and the `other` file spell differently, as spreadsheets make them."""
    own, known = (pd.Index(ids.remove_unused_categories().categories) for ids in (ours, theirs))
    new, absent = own.difference(known), known.difference(own)
    is_respelt = _loosely(new).isin(_loosely(absent))
    is_respelt |= new.isin(_rounded(absent)) | new.str.fullmatch(r"\d[.,]\d{1,6}E\+\d\d")
    is_respelt |= _rounded(new).isin(absent).reshape(2, -1).any(axis=0)
    if is_respelt.any():
        yield (
            f"{is_respelt.sum():,} of the {counted(len(own), 'id')} in the table's column"
            f" '{column}', such as '{new[is_respelt][0]}', would be in {other} but for leading"
            " zeros, letter case or rounding. They count as new ids. Save both columns as text."
        )
    elif (
        must_meet
        and len(new) == len(own)
        and min(len(ours), len(theirs)) >= _ROWS_TO_EXPECT_A_KNOWN_ID
    ):
        yield (
            f"No id in the table's column '{column}' is in {other}."
            " Check that both write their ids in the same way."
        )


def other_unit(own_amounts: Floats, earlier_amounts: Floats) -> Iterator[str]:
    if _differ_in_unit(now := _median(own_amounts), then := _median(earlier_amounts)):
        yield (
            f"The median amount is {now:,.6g} in the table and {then:,.6g} in the history."
            " Check that both use the same unit."
        )


def other_values(
    subject: str, log: Log, usual: LogProfile, new_codes: Mapping[str, int]
) -> Iterator[str]:
    """Numbers in another unit, and new categories, which have these codes."""
    for name, values in log.values.items():
        if name in new_codes:
            count, share = int((values == new_codes[name]).sum()), usual.novelty.get(name, 1.0)
            if count >= _MIN_ROWS and count > (2 * share + _MIN_NEW_RISE) * len(log):
                yield (
                    f"{subject} has categories that training did not have in the column '{name}',"
                    f" in {count:,} of {len(log):,} rows. Check how they are spelt."
                )
        elif _differ_in_unit(now := _median(values), then := usual.medians.get(name)):
            yield (
                f"{subject} has a median of {now:,.6g} in the column '{name}', and had {then:,.6g}"
                " in training. Has its unit changed?"
            )


def _median(values: Floats) -> float | None:
    positive = values[values > 0]
    return float(np.median(positive)) if len(positive) >= _ROWS_FOR_A_MEDIAN else None


def _differ_in_unit(now: float | None, then: float | None) -> bool:
    return bool(now and then and not 1 / _UNIT_FACTOR < now / then < _UNIT_FACTOR)


def _repeats(log: Log) -> int:
    shares_its_time = pd.Series(log.times).duplicated(keep=False).to_numpy()
    tied = log.take(np.flatnonzero(shares_its_time))
    return len(tied) - int(paired(tied.contents(), tied.times).max(initial=-1) + 1)


def _blanks(log: Log) -> Iterator[tuple[str, np.ndarray]]:
    for name, column in (*log.ids.items(), *log.values.items()):
        yield name, np.asarray(pd.isna(column))


def _loosely(ids: pd.Index) -> pd.Index:
    return ids.str.lower().str.lstrip("0")


def _rounded(ids: pd.Index) -> pd.Index:
    """Each long number as a float keeps it, and then each as a spreadsheet does."""
    is_long = ids.str.fullmatch(rf"[0-9]{{{_SPREADSHEET_DIGITS + 1},40}}")
    rounded = np.full((2, len(ids)), None)
    for index, digits in zip(np.flatnonzero(is_long), ids[is_long], strict=True):
        cut = digits[:_SPREADSHEET_DIGITS].ljust(len(digits), "0")
        rounded[:, index] = f"{float(digits):.0f}", cut
    return pd.Index(rounded.ravel(), dtype=object)


def _moment(microseconds: int) -> str:
    return in_words(np.datetime64(int(microseconds), "us"))
