"""Events in order of time, in arrays that take one more and forget the oldest."""

from collections import OrderedDict
from collections.abc import Sequence

import numpy as np

from adacost_bench.base.arrays import Floats
from adacost_bench.features.log import Log
from adacost_bench.features.summary import EntityEvents, Summary

Key = tuple[str, ...]

_MIN_ROOM = 4


class Timeline:
    """The first `size` entries of `times` and `values`. The rest is room for more."""

    __slots__ = ("size", "times", "values")
    size: int
    times: np.ndarray
    values: Floats

    def __init__(self, times: np.ndarray, values: Floats) -> None:
        self._hold(times, values)

    def at(self, time: int) -> range:
        return range(*self.times[: self.size].searchsorted((time, time + 1)))

    def find(self, time: int, values: Sequence[float]) -> np.ndarray:
        """The events at this time whose first values are these. Two gaps count as the same."""
        tied, wanted = self.at(time), np.array(values)
        held = self.values[tied.start : tied.stop, : len(wanted)]
        same = (held == wanted) | (np.isnan(held) & np.isnan(wanted))
        return tied.start + np.flatnonzero(same.all(axis=1))

    def insert(self, time: int, values: Sequence[float], oldest: int) -> int:
        """Its index. Events before `oldest` are dropped whenever the arrays are full."""
        if self.size == len(self.times):
            first = self.times.searchsorted(oldest)
            self._hold(self.times[first:], self.values[first:])
        index = size = self.size
        if size and time < self.times[size - 1]:
            index = self.at(time).stop
            for array in self.times, self.values:
                array[index + 1 : size + 1] = array[index:size]
        self.times[index], self.values[index], self.size = time, values, size + 1
        return index

    def remove(self, index: int) -> None:
        self.size -= 1
        for array in self.times, self.values:
            array[index : self.size] = array[index + 1 : self.size + 1]

    def _hold(self, times: np.ndarray, values: Floats) -> None:
        self.size, room = len(times), len(times) + len(times) // 2 + _MIN_ROOM
        self.times, self.values = np.empty(room, np.int64), np.empty((room, values.shape[1]))
        self.times[: self.size], self.values[: self.size] = times, values


class _EntityTimeline(Timeline):
    """With the running arrays of `windows`, which are brought up to date when they are read."""

    __slots__ = ("_accumulated", "_running")
    _accumulated: int  # How many events the running arrays cover.
    _running: tuple[np.ndarray, ...]

    def events(self, summary: Summary) -> EntityEvents:
        self._running = self._running or summary.running_arrays(len(self.times))
        events = EntityEvents(self.times, self.values, *self._running)
        summary.accumulate(events, self._accumulated, self.size)
        self._accumulated = self.size
        return events

    def insert(self, time: int, values: Sequence[float], oldest: int) -> int:
        index = super().insert(time, values, oldest)
        self._accumulated = min(self._accumulated, index)
        return index

    def remove(self, index: int) -> None:
        super().remove(index)
        self._accumulated = min(self._accumulated, index)

    def _hold(self, times: np.ndarray, values: Floats) -> None:
        super()._hold(times, values)
        self._running, self._accumulated = (), 0


class Timelines:
    """One summary's events, by key."""

    def __init__(self, summary: Summary, events: Log) -> None:
        self.summary = summary
        self._loaded: _LoadedEvents | None = _LoadedEvents(summary, events)
        self._by_key: OrderedDict[Key, _EntityTimeline] = OrderedDict()
        self._none = np.empty(0, np.int64), np.empty((0, len(summary.columns)))

    def measured(self, key: Key, now: int, own_amount: float) -> Floats:
        timeline = self._timeline(key)
        span, events = np.array([[0, timeline.size]]), timeline.events(self.summary)
        measures: Floats = self.summary.measured(
            events, span, np.array([now]), np.array([own_amount])
        )[0]
        return measures

    def insert(self, key: Key, time: int, values: Sequence[float], oldest: int) -> None:
        self._by_key.setdefault(key, self._timeline(key)).insert(time, values, oldest)
        self._forget(oldest)

    def remove(self, key: Key, time: int, values: Sequence[float]) -> None:
        """One such event, unless it has been forgotten."""
        timeline = self._timeline(key)
        if len(found := timeline.find(time, values)):
            timeline.remove(int(found[-1]))

    def clear(self, key: Key) -> None:
        self._by_key[key] = _EntityTimeline(*self._none)

    def _timeline(self, key: Key) -> _EntityTimeline:
        if (timeline := self._by_key.get(key)) is None:
            timeline = _EntityTimeline(*(self._loaded.of(key) if self._loaded else self._none))
            if timeline.size:
                self._by_key[key] = timeline
        return timeline

    def _forget(self, oldest: int) -> None:
        """Each new event checks two keys in turn, so no decision waits for a sweep of them all."""
        if self._loaded and self._loaded.latest < oldest:
            self._loaded = None
        for _ in range(min(2, len(self._by_key))):
            key, timeline = self._by_key.popitem(last=False)
            # An empty one hides the loaded events that were removed from it.
            if timeline.times[timeline.size - 1] >= oldest if timeline.size else self._loaded:
                self._by_key[key] = timeline


class _LoadedEvents:
    """The events that were there at the start. Most keys are never asked for, and stay here."""

    def __init__(self, summary: Summary, events: Log) -> None:
        ids = [events.ids[name] for name in summary.key]
        order = np.lexsort([events.times, *(column.codes for column in reversed(ids))])
        self._codes = [column.codes[order].astype(np.int64) for column in ids]
        self._code_of = [
            {text: code for code, text in enumerate(column.categories.tolist())} for column in ids
        ]
        self._times, self._values = events.times[order], events.matrix(summary.columns, order)
        self.latest = int(self._times.max(initial=np.iinfo(np.int64).min))

    def of(self, key: Key) -> tuple[np.ndarray, Floats]:
        start, stop = 0, len(self._times)
        for text, codes, code_of in zip(key, self._codes, self._code_of, strict=True):
            code = code_of.get(text, len(code_of))
            first, end = codes[start:stop].searchsorted((code, code + 1)).tolist()
            start, stop = start + first, start + end
        return self._times[start:stop], self._values[start:stop]
