"""How the report writes names and numbers."""

from collections.abc import Iterable

from adacost_bench.costs import COST_MODELS
from adacost_bench.costs.base import Wording
from adacost_bench.formatting.text import ABSENT, fixed, listed
from adacost_bench.metrics.metric import Metric
from adacost_bench.report.analysis.actions import first_free_action, has_flags, is_yes_or_no
from adacost_bench.report.analysis.cases import MEAN, Case
from adacost_bench.report.statistics import PairedTest
from adacost_bench.splits import scheme_of
from adacost_bench.store.results import CostGrid, DatasetInfo, Run

FLAG_ALL_MEANING = "Flagging all leaves out the rows where a flag cannot pay."
TOTALS_MEANING = (
    "Totals are over the test rows of all splits, which the models did not see in training, and"
    " averaged over any repeats."
)
_TRAINING_MEAN = "predicting the training mean"
_BEST_ACTION = "the best single action"


def costs(info: DatasetInfo) -> Wording:
    return COST_MODELS[info.cost_model].wording


def decides(run: Run) -> bool:
    """Whether its models flag rows, as opposed to predicting numbers."""
    return not any(COST_MODELS[info.cost_model].regression for info in run.datasets.values())


def by_dataset(sentences: dict[str, str]) -> list[str]:
    """From a sentence for each data set's name. Where they differ, each names its data sets."""
    names: dict[str, list[str]] = {}
    for name, sentence in sentences.items():
        names.setdefault(sentence, []).append(name)
    return [
        sentence if len(names) == 1 else f"On {listed(where)}: {sentence}"
        for sentence, where in names.items()
        if sentence
    ]


def pct_loss_meaning(run: Run) -> str:
    meanings = {name: costs(info).pct_loss for name, info in run.datasets.items()}
    return " ".join(by_dataset(meanings))


def loss_units(run: Run) -> list[str]:
    units = {name: f"{costs(info).loss_title}." for name, info in run.datasets.items()}
    return by_dataset(units)


def savings_notes(run: Run, against_baseline: bool = True) -> list[str]:
    saved = "Savings are the share of the loss that is saved against"
    if against_baseline and "baseline" in run.config:
        return [f"{saved} {run.config['baseline']}, the baseline."]
    notes = by_dataset(
        {name: f"{saved} {_savings_rival(run, info)}." for name, info in run.datasets.items()}
    )
    return [*notes, *[FLAG_ALL_MEANING] * any("whichever" in note for note in notes)]


def _savings_rival(run: Run, info: DatasetInfo) -> str:
    budgeted = bool(run.config.get("budget"))
    if COST_MODELS[info.cost_model].regression:
        return _TRAINING_MEAN
    if info.actions and budgeted:
        return _always(first_free_action(run, info))
    if info.actions:
        return f"{_BEST_ACTION}, given to every row"
    if budgeted:
        return "flagging none, since the budget rules out flagging all"
    return "flagging none or flagging all, whichever loses less"


def no_model(case: Case) -> str:
    """What savings are against where there is no baseline."""
    info = case.dataset
    if case.reference is None:
        return _TRAINING_MEAN
    if info.classes and case.setting and not case.budgeted:  # Each setting has its own.
        return _BEST_ACTION
    if case.reference == "loss_flag_none":
        return doing_nothing(case)
    if not info.actions:
        return "flagging all"
    action = info.actions[case.fits["best_other_action"].iloc[0]]
    return _always(action) + " where it can pay" * is_yes_or_no(info)


def doing_nothing(case: Case) -> str:
    """What `loss_flag_none` is the loss of."""
    return _always(case.first_action) if case.first_action else "flagging none"


def _always(action: str | None) -> str:
    return f"always choosing '{action}'"


def flags_meaning(run: Run) -> list[str]:
    """Where the actions have names."""
    return by_dataset(
        {
            name: f"A flag is any action but '{info.actions[0]}'."
            for name, info in run.datasets.items()
            if info.actions and has_flags(info)
        }
    )


def cost_grid_note(grid: CostGrid) -> str:
    held = [f"{column} at {value}" for column, value in grid.held.items()]
    note = "This is before any budget or override."
    return f"{note} It holds {listed(held)}, as in a typical row." if held else note


def winning(rank_by: Metric | None) -> tuple[str, str]:
    """What a winner did, and what it has."""
    if rank_by is None:
        return "lost least", "the least loss"
    return f"had the best {in_sentence(rank_by)}", f"the best {in_sentence(rank_by)}"


def in_sentence(metric: Metric | None) -> str:
    """What the algorithms are ranked by."""
    if metric is None:
        return "%loss"
    is_plain_words = (
        metric.title.lower().replace(" ", "_") == metric.name and metric.title[1:].islower()
    )
    return metric.title.lower() if is_plain_words else metric.title


def metric_value(value: float) -> str:
    return fixed(value, 3 if not abs(value) >= 100 else 1)


def mean_phrase(infos: Iterable[DatasetInfo]) -> str:
    """Such as "mean over R"."""
    phrases = {costs(info).mean_phrase for info in infos} - {""}
    return phrases.pop() if len(phrases) == 1 else "mean over the settings"


def synthetic_mark(info: DatasetInfo) -> str:
    """What follows a data set's name, unless the name says it already."""
    return " (synthetic)" if info.synthetic and not info.name.startswith("synthetic") else ""


def dataset_name(info: DatasetInfo) -> str:
    return info.name + synthetic_mark(info)


def short_setting(setting: str) -> str:
    """To six digits, since a balanced ratio has many more. The CSV files keep them all."""
    return setting and f"{float(setting):g}"


def setting_name(info: DatasetInfo, *settings: str) -> str:
    """Such as "R = 2 and 3", "overhead 60" or "mean over R"; empty where there is no setting."""
    if settings == (MEAN,):
        return costs(info).mean_phrase
    if not all(settings):
        return ""
    return costs(info).setting_phrase.format(listed(map(short_setting, settings)))


def case_name(case: Case) -> str:
    parts = [dataset_name(case.dataset), setting_name(case.dataset, case.setting)]
    return ", ".join(filter(None, parts))


def split_noun(info: DatasetInfo) -> str:
    """Such as "fold" or "month pair"."""
    return scheme_of(info.split_kind).noun


def synthetic_note(infos: Iterable[DatasetInfo]) -> list[str]:
    names = [info.name for info in infos if info.synthetic]
    return [f"Synthetic data: {listed(names)}."] if names else []


def caveats(run: Run) -> list[str]:
    return [_about(info, info.caveat) for info in run.datasets.values() if info.caveat]


def data_warnings(run: Run) -> list[str]:
    """Without those that a caveat repeats."""
    return [
        _about(info, warning)
        for info in run.datasets.values()
        for warning in info.warnings
        if warning not in info.caveat
    ]


def cost_blind_note(run: Run) -> list[str]:
    if not (labels := run.cost_blind):
        return []
    return [f"Cost-blind, that is, fitted and used without the costs: {listed(labels)}."]


def unmatched_alpha_note(run: Run, first: str, second: str) -> list[str]:
    """For two boosters that are set side by side, if they choose α in different ways."""
    rules = {entry.get("label"): entry.get("alpha") for entry in run.config.get("algorithms", ())}
    if {rules.get(first), rules.get(second)} != {"estimate", "search"}:
        return []
    return [
        f"This is not like for like: {first} finds α by {rules[first]} and {second} by"
        f" {rules[second]}, and that alone changes the gap."
    ]


def data_notes(run: Run) -> list[str]:
    """What a reader of any one table has to know."""
    return [
        *cost_blind_note(run),
        *synthetic_note(run.datasets.values()),
        *caveats(run),
        *(f"Missing: {what}" for what in run.missing),
    ]


def interval(test: PairedTest, decimals: int, scale: float = 1) -> str:
    ends = [fixed(scale * end, decimals) for end in (test.low, test.high)]
    return ABSENT if ABSENT in ends else " to ".join(ends)


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else fixed(p, 3)


def p_clause(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p_value(p)}"


def _about(info: DatasetInfo, text: str) -> str:
    named = text.startswith((f"{info.name} ", f"{info.name}:", f"On {info.name}"))
    return text if named else f"{info.name}: {text}"
