"""A user's class that holds one of our estimators, which skops then stores with its attributes."""

from sklearn.base import BaseEstimator, ClassifierMixin

import adacost_bench


class Holder(ClassifierMixin, BaseEstimator):
    def __init__(self, kind="AutoClassifier", arguments=None):
        self.kind, self.arguments = kind, arguments

    def fit(self, X, y):
        self.held_ = getattr(adacost_bench, self.kind)(**self.arguments or {}).fit(X, y)
        self.classes_ = self.held_.classes_
        return self

    def decision_function(self, X):
        if hasattr(self.held_, "predict_proba"):
            return self.held_.predict_proba(X)[:, 1]
        return self.held_.decision_function(X)

    def predict(self, X):
        return self.held_.predict(X)
