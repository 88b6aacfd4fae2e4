"""Several actions, budgets and live budgets on the Fraud Detection Handbook's simulated log.

    python benchmarks/actions.py LOG.parquet [--first-test DATE]

`auto` is fitted for each of four test weeks, as `run` would fit it, and every way of deciding gets
the same scores. The costs are made up. To develop, set --first-test to 2018-07-11 or earlier.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from threadpoolctl import threadpool_limits

from adacost_bench import config
from adacost_bench.costs import ActionsSettings, CostModel, LabelledRows
from adacost_bench.datasets.rows import Rows
from adacost_bench.model.fitting import fit_models
from adacost_bench.model.model import Model
from adacost_bench.policies import BudgetOptions, Budgets, ExpectedCost, ScoredRows
from adacost_bench.runner.plan import make_plan

REVIEWS = 20  # A day.
TWO_ACTIONS = {"pass": {"positive": "TX_AMOUNT", "negative": 0}, "review": 5}
FOUR_ACTIONS = TWO_ACTIONS | {
    "step_up": {"positive": "0.5 + 0.3 * TX_AMOUNT", "negative": "0.5 + 0.02 * TX_AMOUNT"},
    "block": {"positive": 0, "negative": "10 + 0.3 * TX_AMOUNT"},
}


def fitted_weeks(log: Path, first_test: str) -> tuple[list[tuple[Model, Rows]], Rows]:
    """Each test week's model and rows, and the whole log."""
    source = {"file": str(log.resolve()), "target": "TX_FRAUD", "amount": "TX_AMOUNT"}
    source |= {"date": "TX_DATETIME", "label_delay": "7d"}
    keys = {
        "datasets": [{**source, "history": ["CUSTOMER_ID", "TERMINAL_ID"]}],
        "cost": {"model": "actions", "actions": TWO_ACTIONS},
        "budget": {"flags": REVIEWS, "per": "day", "live": True},
        "split": {"train": "7d", "test": "7d", "first_test": first_test, "folds": 4},
        "algorithms": ["auto"],
    }
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "log.yaml").write_text(yaml.safe_dump(keys))
        plan = make_plan(config.load(Path(folder, "log.yaml")))
    (data,) = plan.data.values()
    weeks = []
    for job in plan.jobs:
        split = data.split(job.split)
        ((model, _),) = fit_models(job.spec, data.dataset, split.train)
        weeks.append((model, data.dataset.take(split.test)))
    return weeks, data.dataset


def four_actions(rows: Rows) -> CostModel:
    return ActionsSettings(actions=FOUR_ACTIONS).models(LabelledRows(rows.cost_columns, rows.y))[0]


def first_come_first_served(scored: ScoredRows) -> np.ndarray:
    order = np.argsort(scored.dates, kind="stable")
    wanted = pd.Series(ExpectedCost().flags(scored)[order], order)
    in_time = wanted.groupby(scored.dates[order].astype("datetime64[D]")).cumsum() <= REVIEWS
    return (wanted & in_time).sort_index().to_numpy()


def losses(model: Model, rows: Rows) -> dict[str, float]:
    two = model.score(rows)
    four = replace(two, costs=four_actions(rows).costs(rows.cost_columns))
    decided = {
        "Pass every row": (two, np.zeros(len(rows), int)),
        "Pass or review": (two, ExpectedCost().actions(two)),
        "All four actions": (four, ExpectedCost().actions(four)),
        "Budget, with the whole day in view": (
            two,
            replace(model.policy, forecast=None).actions(two),
        ),
        "Budget, first come first served": (two, first_come_first_served(two)),
        "Budget, live": (two, model.policy.actions(two)),
    }
    return {way: on.costs.losses(rows.y, actions).sum() for way, (on, actions) in decided.items()}


def seconds(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def time_of_two_budgets(model: Model, log: Rows) -> float:
    """Over that of scoring the same million rows."""
    rows = log.take(np.arange(len(log))[-1_000_000:])
    model = replace(model, cost_model=four_actions(rows))
    limits = {"review": REVIEWS, "step_up": 2 * REVIEWS}
    each = (BudgetOptions(action=name, flags=flags, per="day") for name, flags in limits.items())
    policy, scored = Budgets(tuple(each)).around(ExpectedCost()), model.score(rows)
    return seconds(lambda: policy.actions(scored)) / seconds(lambda: model.score(rows))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("log", type=Path)
    parser.add_argument("--first-test", default="2018-09-03")
    options = parser.parse_args()
    with threadpool_limits(1):
        weeks, log = fitted_weeks(options.log, options.first_test)
        lost = pd.DataFrame([losses(*week) for week in weeks]).sum()
        ratio = time_of_two_budgets(weeks[-1][0], log)
    saved = lost["Pass every row"] - lost
    print("| Decided by | Loss | Share of the whole-day savings |\n|---|--:|--:|")
    for way, loss in lost.items():
        share = saved[way] / saved["Budget, with the whole day in view"]
        print(f"| {way} | {loss:,.0f} | {f'{share:.1%}' if way.startswith('Budget') else ''} |")
    print(f"\nTwo budgets on a million rows take {ratio:.2f} times as long as scoring them.")


if __name__ == "__main__":
    main()
