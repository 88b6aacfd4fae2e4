"""Estimators that record what they are given. The first feature is the row's number."""

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

FITS = []


class Blind(ClassifierMixin, BaseEstimator):
    """Flags the rows whose second feature is above `cut`."""

    def __init__(self, cut=0.0):
        self.cut = cut

    def fit(self, X, y):
        return self._record(X, y)

    def _record(self, X, y, **given):
        FITS.append({"rows": X[:, 0].astype(int), "y": y, "cut": self.cut, **given})
        self.classes_ = np.unique(y)
        return self

    def predict_proba(self, X):
        p = np.where(X[:, 1] > self.cut, 0.9, 0.3)
        return np.column_stack([1 - p, p])

    def predict(self, X):
        return (X[:, 1] > self.cut).astype(int)


class Weighted(Blind):
    def fit(self, X, y, sample_weight=None):
        return self._record(X, y, sample_weight=sample_weight)


class Factors(Blind):
    def fit(self, X, y, cost=None):
        return self._record(X, y, cost=cost)


class Ours(Blind):
    def fit(self, X, y, costs=None):
        return self._record(X, y, fn=costs.fn, fp=costs.fp)


class LikeEmpulse(Blind):
    def fit(self, X, y, *, tp_cost=0, tn_cost=0, fn_cost=0, fp_cost=0):
        return self._record(X, y, fn=fn_cost, fp=fp_cost, tp=tp_cost)


class OwnNames(Blind):
    def fit(self, X, y, miss=None, alarm=None):
        return self._record(X, y, fn=miss, fp=alarm)


class Plain:
    """It derives from nothing, and its predict wants the costs."""

    def fit(self, X, y):
        pass

    def predict(self, X, fn_cost):
        return fn_cost > 100


class NeedsMiss(Blind):
    def fit(self, X, y, miss):
        return self._record(X, y, fn=miss)


class NeedsGroups(Blind):
    def fit(self, X, y, groups):
        return self._record(X, y, groups=groups)


class Answers(Blind):
    """Its `method` gives `answer` for each row."""

    def __init__(self, cut=0.0, method="predict", answer=1):
        self.cut, self.method, self.answer = cut, method, answer

    def fit(self, X, y):
        setattr(self, self.method, lambda X: np.array([self.answer] * len(X)))
        return self._record(X, y)


class PlusAndMinus(Blind):
    def fit(self, X, y):
        return self._record(X, 2 * y - 1)
