"""How the report writes names and numbers."""

from collections.abc import Iterable

from adacost_bench.formatting.text import fixed, listed
from adacost_bench.report.cases import MEAN, Case
from adacost_bench.store.results import DatasetInfo, Run

SETTING_NAMES = {"ratio": "R", "fraud": "overhead"}

_PCT_LOSS = {
    "ratio": "%loss is the cost of the mistakes as a percentage of the cost if every row were"
    " wrong. A missed positive costs R and a false alarm 1.",
    "fraud": "%loss is the money lost beyond what perfect decisions lose, scaled so that flagging"
    " none scores 100. A missed fraud costs its amount and a flag costs the overhead.",
    "matrix": "%loss is the extra cost of the mistakes as a percentage of the extra cost if every"
    " row were wrong.",
    "squared-error": "%loss is the squared error as a percentage of the squared error of"
    " predicting the training mean.",
}


def pct_loss_meaning(run: Run) -> str:
    return _PCT_LOSS[run.cost_model]


def synthetic_mark(info: DatasetInfo) -> str:
    """What follows a data set's name, unless the name says it already."""
    return " (synthetic)" if info.synthetic and not info.name.startswith("synthetic") else ""


def dataset_name(info: DatasetInfo) -> str:
    return info.name + synthetic_mark(info)


def setting_name(run: Run, setting: str) -> str:
    """Such as "R = 2", "overhead 60" or "mean over R"; empty where there is no setting."""
    name = SETTING_NAMES.get(run.cost_model, "setting")
    if setting == MEAN:
        return "mean over R" if name == "R" else f"mean over {name}s"
    return setting and (f"R = {setting}" if name == "R" else f"{name} {setting}")


def case_name(run: Run, case: Case) -> str:
    return ", ".join(filter(None, [dataset_name(case.dataset), setting_name(run, case.setting)]))


def has_month_pairs(info: DatasetInfo) -> bool:
    return "month" in info.split


def synthetic_note(infos: Iterable[DatasetInfo]) -> list[str]:
    names = [info.name for info in infos if info.synthetic]
    return [f"Synthetic data: {listed(names)}."] if names else []


def caveats(run: Run) -> list[str]:
    return [
        info.caveat if info.caveat.startswith(f"{info.name} ") else f"{info.name}: {info.caveat}"
        for info in run.datasets.values()
        if info.caveat
    ]


def data_notes(run: Run) -> list[str]:
    """What a reader of any one table has to know."""
    infos = run.datasets.values()
    return [
        *synthetic_note(infos),
        *caveats(run),
        *(f"Missing: {what}" for what in run.missing),
    ]


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else fixed(p, 3)


def p_clause(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p_value(p)}"
