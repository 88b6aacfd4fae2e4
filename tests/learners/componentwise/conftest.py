import numpy as np
import pandas as pd
import pytest

from adacost_bench.datasets.builtin import BUILTIN


@pytest.fixture
def table():
    """Synthetic features with a numeric target."""
    random = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "age": random.uniform(20, 70, 200),
            "noise": random.normal(size=200),
            "shop": random.choice(["a", "b", "c"], 200),
        }
    )
    return X, (0.1 * X.age + 2 * (X.shop == "b") + random.normal(size=200)).to_numpy()


@pytest.fixture
def life_expectancy():
    source = BUILTIN["life-expectancy"](name="life-expectancy")
    if not source.at_hand():
        pytest.skip("The WHO file is not in the folder that ADACOST_BENCH_DATA names.")
    return source.load(regression=True)
