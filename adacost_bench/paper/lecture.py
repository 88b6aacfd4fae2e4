"""The lecture on component-wise boosting: its example, and its claims about categories."""

import logging
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from adacost_bench.base.files import write_text
from adacost_bench.datasets.builtin import BUILTIN
from adacost_bench.datasets.dataset import Dataset
from adacost_bench.explain.componentwise import describe, figures
from adacost_bench.formatting.style import save
from adacost_bench.learners.componentwise import ComponentwiseRegressor

logger = logging.getLogger(__name__)

# From the figures in slds-lmu/lecture_sl, slides/boosting/figure/cwb-anim (CC BY 4.0).
CANDIDATES = ("Country", "Year", "BMI", "Adult.Mortality")
PRINTED = {
    2: (946.2294, 9318.8625, 6166.3154, 2000.387),
    16: (946.2294, 2634.1269, 2196.9957, 935.9912),
    38: (804.1628, 782.3973, 964.2136, 802.7323),
    150: (517.7457, 517.4924, 517.244, 518.8972),
}

_ROWS, _COLUMNS, _LEVELS, _USEFUL_LEVELS, _SEEDS = 5000, 4, 50, 5, 10
_RATE, _LENGTHS = 0.1, (100, 1000)


class _Outcome(NamedTuple):
    milliseconds: float
    useful: int
    useless: int
    error: float


def write(folder: Path) -> None:
    """Write categories.md, then the example: sums-of-squares.md, model.txt and the figures.

    Only the example needs a download, so DataUnavailable leaves categories.md in place.
    """
    folder.mkdir(parents=True, exist_ok=True)
    write_text(folder / "categories.md", categories_table(_SEEDS))
    data = BUILTIN["life-expectancy"](name="life-expectancy").load(regression=True)
    model = ComponentwiseRegressor(n_estimators=150, learning_rate=0.05).fit(data.X, data.y)
    write_text(folder / "sums-of-squares.md", _sums_table(model, data))
    write_text(folder / "model.txt", describe(model) + "\n")
    for name, figure in figures(model).items():
        save(figure, folder / name)
    logger.info("Wrote the lecture's example to %s", folder)


def sums_of_squares(model: ComponentwiseRegressor, data: Dataset, iteration: int) -> list[float]:
    """What each candidate's full fit leaves of the residuals that `iteration` starts from."""
    residual = data.y - model.predict(data.X, iteration=iteration - 1)
    alone = ComponentwiseRegressor(n_estimators=1, learning_rate=1)
    return [float(alone.fit(data.X[[name]], residual).risk_[1]) for name in CANDIDATES]


def _sums_table(model: ComponentwiseRegressor, data: Dataset) -> str:
    rows, matches = [], 0
    for iteration, printed in PRINTED.items():
        sums = sums_of_squares(model, data, iteration)
        for name, ours, theirs in zip(CANDIDATES, sums, printed, strict=True):
            matches += f"{ours:.4f}" == f"{theirs:.4f}"
            selected = "yes" if name == model.selected_[iteration - 1] else ""
            rows.append(f"| {iteration} | {name} | {ours:.4f} | {theirs:.4f} | {selected} |")
    return _page(
        "Life expectancy: each candidate's sum of squares",
        f"All {len(data.y)} rows, at rate {model.learning_rate}. {matches} of {len(rows)} values"
        " equal those in the lecture's figures to four decimals.",
        "| Iteration | Candidate | Ours | Lecture | Selected |\n|--:|---|--:|--:|---|",
        rows,
    )


def categories_table(seeds: int) -> str:
    """Joint against binary learners, on synthetic data in which most categories do nothing."""
    rows = []
    with threadpool_limits(1):
        _try("joint", min(_LENGTHS), seed=0)  # Loading the kernels is no part of a fit.
        for iterations in _LENGTHS:
            for categorical in ("joint", "binary"):
                outcomes = [_try(categorical, iterations, seed) for seed in range(seeds)]
                spreads = zip(np.transpose(outcomes), (0, 0, 0, 4), strict=True)
                cells = " | ".join(_spread(values, decimals) for values, decimals in spreads)
                rows.append(f"| {iterations} | {categorical} | {cells} |")
    useful = _COLUMNS // 2 * _USEFUL_LEVELS
    return _page(
        "Joint against binary learners for categories",
        "The lecture says that joint learners are much faster, and that binary learners leave"
        " useless categories out.\n\n"
        f"The data are synthetic: {_ROWS:,} rows and {_COLUMNS} columns of {_LEVELS} equally likely"
        f" categories. In half of the columns, {_USEFUL_LEVELS} categories each add +1 or −1 to the"
        " target; the rest add nothing. The noise is standard normal. Fits have rate"
        f" {_RATE}, a separate intercept and no penalty. A category is in if its coefficient is not"
        " zero. The error is the mean squared distance from the true mean, on new rows. Cells give"
        f" the median and range over seeds 0 to {seeds - 1}.\n\n"
        "The times are this implementation's, where one pass over a column serves all of its"
        " binary learners. One that fits them one by one pays for each.",
        f"| Iterations | Learners | CPU ms | Useful in, of {useful} "
        f"| Useless in, of {_COLUMNS * _LEVELS - useful} | Error |\n|--:|---|--:|--:|--:|--:|",
        rows,
    )


def _try(categorical: str, iterations: int, seed: int) -> _Outcome:
    random = np.random.default_rng(seed)
    truth = np.zeros((_COLUMNS, _LEVELS))
    truth[: _COLUMNS // 2, :_USEFUL_LEVELS] = random.choice(
        [-1, 1], (_COLUMNS // 2, _USEFUL_LEVELS)
    )
    codes = random.integers(_LEVELS, size=(2 * _ROWS, _COLUMNS))
    means = truth[np.arange(_COLUMNS), codes].sum(axis=1)
    # Padded, so that the names sort as the codes do.
    X = pd.DataFrame(np.char.mod("%03d", codes)).add_prefix("c").astype("category")
    y = means[:_ROWS] + random.normal(size=_ROWS)
    model = ComponentwiseRegressor(iterations, _RATE, "linear", categorical, "separate", ridge=0)
    start = time.process_time()
    model.fit(X[:_ROWS], y)
    milliseconds = 1000 * (time.process_time() - start)
    _intercept, *effects = model.coefficients().values()
    used, useful = np.concatenate(effects) != 0, truth.ravel() != 0
    error = np.mean((model.predict(X[_ROWS:]) - means[_ROWS:]) ** 2)
    return _Outcome(milliseconds, used[useful].sum(), used[~useful].sum(), error)


def _spread(values: np.ndarray, decimals: int) -> str:
    middle, least, most = (f"{value:.{decimals}f}" for value in np.quantile(values, [0.5, 0, 1]))
    return f"{middle} ({least} to {most})"


def _page(title: str, introduction: str, head: str, rows: list[str]) -> str:
    return "\n".join([f"# {title}", "", introduction, "", head, *rows, ""])
