"""scikit-learn's usual strong classifiers, set up once for tables of any size."""

from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler


def logistic() -> Pipeline:
    return make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))


def hist_gradient_boosting() -> HistGradientBoostingClassifier:
    # Early stopping would set a tenth of the rows aside, and fails on a class of one row.
    # Without a penalty, leaves of a rare class take wild values.
    return HistGradientBoostingClassifier(early_stopping=False, l2_regularization=1.0)


def random_forest() -> RandomForestClassifier:
    return RandomForestClassifier(min_samples_leaf=2)
