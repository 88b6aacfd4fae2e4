"""A user's own classifier, from outside scikit-learn."""

from sklearn.naive_bayes import GaussianNB


class Homemade(GaussianNB):
    pass


class Strict(GaussianNB):
    def predict_proba(self, X):
        if len(X) == 26:
            raise ValueError("These are the made-up rows.")
        return super().predict_proba(X)


class WithLambda(GaussianNB):
    def fit(self, X, y):
        self.link_ = lambda score: score
        return super().fit(X, y)
