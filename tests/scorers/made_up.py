"""A small table with gaps, a rare category and, in its later rows, an unseen one."""

import numpy as np
import pandas as pd


def table(rows=200, seed=0, shops=("web", "store", "phone")):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "amount": random.lognormal(3, 1, rows).round(2),
            "shop": random.choice(shops, rows),
            "km": random.normal(0, 1, rows),
            "noise": random.integers(0, 5, rows).astype(float),
        }
    )
    y = X.km + (X.shop == shops[0]) + np.log(X.amount) / 2 + random.normal(0, 0.5, rows) > 2.4
    return X.mask(random.random(X.shape) < [0.05, 0.05, 0, 0]), y.to_numpy()


def later_rows(rows=120):
    X, _ = table(rows, seed=1, shops=("web", "kiosk", "phone"))
    X.loc[::17, "km"] = np.nan
    return X
