"""A user's own classifier, from outside scikit-learn."""

from sklearn.naive_bayes import GaussianNB


class Homemade(GaussianNB):
    pass
