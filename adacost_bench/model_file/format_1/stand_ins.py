"""Parts of an embedded class that another scikit-learn cannot restore, or would score otherwise.

Each has the attributes of scikit-learn's own class, and scores as that did when it was saved.
"""

from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import issparse
from scipy.special import softmax
from sklearn import tree
from sklearn.utils import check_array

from adacost_bench.base.arrays import Floats, Indices
from adacost_bench.scorers.foreign import best_output
from adacost_bench.scorers.from_sklearn import tree_with_values
from adacost_bench.scorers.trees import Trees


class Nodes:
    """In place of the compiled tree, whose layout changes between versions."""

    nodes: np.ndarray
    values: Floats  # For each node, output and class, the share of the training weight.


class DecisionTreeClassifier(tree.DecisionTreeClassifier):
    """It is a subclass so that scikit-learn's ensembles still take it for a tree."""

    tree_: Nodes

    def apply(self, X: Any, check_input: bool = True) -> Indices:
        X = check_array(X, accept_sparse=True, dtype=np.float64, ensure_all_finite="allow-nan")
        return self._numbered.sums(X.toarray() if issparse(X) else X).astype(np.intp)

    def predict_proba(self, X: Any, check_input: bool = True) -> Floats:
        return self.tree_.values[self.apply(X), 0]

    def predict(self, X: Any, check_input: bool = True) -> np.ndarray:
        return np.asarray(self.classes_[self.predict_proba(X).argmax(axis=1)])

    @cached_property
    def _numbered(self) -> Trees:
        """With each leaf's number as its value."""
        numbered = tree_with_values(self, np.arange(len(self.tree_.nodes), dtype=np.float64))
        if numbered is None or self.n_outputs_ > 1:
            raise NotImplementedError("A tree splits on categories, or has several targets.")
        return numbered.trees


class Calibration:
    """A fold of `CalibratedClassifierCV`. From 1.10 on, its calibrator is given another scale."""

    estimator: Any
    calibrators: list[Any]  # Just one.
    method: str

    def predict_proba(self, X: Any) -> Floats:
        (calibrator,) = self.calibrators
        decides = best_output(self.estimator, "decision") == "decision"
        scores = self.estimator.decision_function(X) if decides else self.estimator.predict_proba(X)
        if self.method == "temperature":
            logits = scores if decides else np.log(scores + 1e-12)
            logits = np.column_stack([-logits, logits]) if logits.ndim == 1 else logits
            return np.asarray(softmax(calibrator.beta_ * logits, axis=1))
        of_class_1 = np.minimum(calibrator.predict(scores if decides else scores[:, 1]), 1.0)
        return np.column_stack([1 - of_class_1, of_class_1]).astype(np.float64)
