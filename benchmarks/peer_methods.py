"""The methods that peers.py compares. Each fits on one thread and returns a way to flag rows.

All but CSBoost give probabilities and take the decision of least expected cost. CSBoost learns
the decision from the costs, so its own is used.
"""

from functools import partial

import numpy as np
import pandas as pd


def auto(X, y, costs, effort):
    from adacost_bench import AutoClassifier

    return AutoClassifier(effort=effort).fit(X, y, costs=costs).predict


def additive(X, y, costs):
    from adacost_bench import AdditiveClassifier

    return AdditiveClassifier().fit(X, y).predict


def gradient_boosting(X, y, costs):
    from adacost_bench import GradientBoostedClassifier

    return GradientBoostedClassifier().fit(X, y).predict


def lightgbm_script(X, y, costs):
    """What a good analyst writes: four folds, stopped early, and the mean of their models."""
    import lightgbm

    settings = {"objective": "binary", "learning_rate": 0.05, "num_leaves": 12, "lambda_l2": 10}
    settings |= {"feature_fraction": 0.6, "num_threads": 1, "verbose": -1}
    folds = lightgbm.cv(
        settings,
        lightgbm.Dataset(X, y),
        num_boost_round=1000,
        nfold=4,
        callbacks=[lightgbm.early_stopping(30, verbose=False)],
        return_cvbooster=True,
    )["cvbooster"]
    return _least_cost(lambda X: np.mean(folds.predict(X, num_threads=1), axis=0))


def catboost(X, y, costs):
    from catboost import CatBoostClassifier

    text = list(X.select_dtypes("category"))

    def spelled(X):
        return X.assign(**{name: X[name].astype(object).fillna("") for name in text})

    model = CatBoostClassifier(thread_count=1, verbose=0, allow_writing_files=False)
    model.fit(spelled(X), y.astype(int), cat_features=text)
    return _least_cost(lambda X: model.predict_proba(spelled(X), thread_count=1)[:, 1])


def ebm(X, y, costs):
    from interpret.glassbox import ExplainableBoostingClassifier

    model = ExplainableBoostingClassifier(n_jobs=1).fit(X, y)
    return _least_cost(lambda X: model.predict_proba(X)[:, 1])


def csboost(X, y, costs):
    """With trees of depth 3, the best of four settings (the default among them) on other splits."""
    from empulse.models import CSBoostClassifier
    from xgboost import XGBClassifier

    medians = X.median(numeric_only=True)

    def numbers(X):
        gaps = X[medians.index].isna().add_suffix(" missing")
        return pd.get_dummies(X.fillna(medians).join(gaps)).to_numpy(float)

    # XGBoost's penalties assume gradients near 1, so the costs are given in units of their mean.
    unit = costs.factors(y).mean()
    each = {
        f"{outcome}_cost": np.broadcast_to(getattr(costs, outcome) / unit, len(y)).copy()
        for outcome in ("fn", "fp", "tp", "tn")
    }
    model = CSBoostClassifier(XGBClassifier(n_jobs=1, max_depth=3))
    model.fit(numbers(X), y.astype(int), **each)
    return lambda X, costs: costs.allow(model.predict(numbers(X)) == 1)


def _least_cost(probability):
    return lambda X, costs: costs.allow(costs.cheaper_to_flag(probability(X)))


OURS = {
    "auto": partial(auto, effort="default"),
    "auto-quick": partial(auto, effort="quick"),
    "auto-thorough": partial(auto, effort="thorough"),
    "additive": additive,
    "gradient-boosting": gradient_boosting,
}
PEERS = {"lightgbm": lightgbm_script, "csboost": csboost, "catboost": catboost, "ebm": ebm}
