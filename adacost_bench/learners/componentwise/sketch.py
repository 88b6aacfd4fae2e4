"""A quick look at all the linear learners, to rule out those that cannot win."""

import numpy as np

from adacost_bench.base.arrays import Floats
from adacost_bench.learners.componentwise.design import Design

_CHUNK = 1024
# The worst that rounding does to a sum of _CHUNK products, relative to the vectors' lengths.
_ROUNDING = (_CHUNK + 8) * 2.0**-24


class Sketch:
    """The lines' columns in single precision, since reading them is most of an iteration.

    Its estimates only screen: whatever might win is worked out again in double precision.
    """

    def __init__(self, design: Design) -> None:
        self._design, self._root_weights = design, np.sqrt(design.weights)
        chunks = -(-len(design.weights) // _CHUNK)
        self._padded = np.zeros((chunks, _CHUNK), np.float32)
        self._columns = np.empty((chunks, len(design.lines), _CHUNK), np.float32)
        self._lengths = np.empty(len(design.lines))
        for position, line in enumerate(design.lines):
            self._lengths[position] = self._load(design.positions[line])
            self._columns[:, position] = self._padded

    def estimate(self, residual: Floats, projection: Floats) -> float:
        """Write the lines' part of `projection`. Return how far a gain's root can be off."""
        length = self._load(residual)
        cosines = (self._columns @ self._padded[:, :, None]).sum(axis=(0, 2), dtype=np.float64)
        constants = self._design.bounds[self._design.lines]
        projection[constants] = self._design.weights @ residual
        projection[constants + 1] = cosines * self._lengths * length
        return _ROUNDING * length

    def _load(self, values: Floats) -> float:
        """Keep the weighted values at unit length, where nothing overflows. Return their length."""
        weighted = self._root_weights * values
        length = float(np.sqrt(weighted @ weighted)) or 1.0
        np.multiply(weighted, 1 / length, out=self._padded.ravel()[: len(weighted)])
        return length
