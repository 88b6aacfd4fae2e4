"""Whether a run reproduces the paper, and which algorithm is set against which if it does."""

from collections.abc import Mapping
from typing import Any

from adacost_bench.store.results import Run

TRIVIAL = ("flag-none", "flag-all")

_PAPER_COST_MODELS = ("ratio", "fraud")


def reproduces_paper(run: Run) -> bool:
    """It sets AdaCost against AdaBoost under the paper's costs, with nothing of a user's own."""
    config = run.config
    return (
        {"adacost", "adaboost"} <= set(run.algorithms.values())
        and all(info.cost_model in _PAPER_COST_MODELS for info in run.datasets.values())
        and not any("file" in entry for entry in config.get("datasets", ()))
        and not any("class" in entry for entry in config.get("algorithms", ()))
        and not any(key in config for key in ("budget", "baseline", "rank_by"))
    )


def roles(algorithms: Mapping[str, str], config: Mapping[str, Any]) -> tuple[str, list[str]]:
    """The label of the subject, and of up to two rivals to set it against.

    The subject is adacost, or else auto, or else the first listed. The rivals are adaboost and
    cripper or, with neither, the first two others. flag-none and flag-all are last resorts.
    Of several AdaBoosts, one that finds α as the subject does comes first.
    """
    labels = sorted(algorithms, key=lambda label: algorithms[label] in TRIVIAL)

    alpha_rules = {
        entry.get("label"): (entry.get("alpha"), entry.get("negative_alpha"))
        for entry in config.get("algorithms", ())
    }

    def named(name: str, among: list[str] = labels) -> list[str]:
        matches = [label for label in among if algorithms[label] == name]
        return [name] if name in matches else matches[:1]

    subject = (named("adacost") or named("auto") or labels or [""])[0]
    alike = [label for label in labels if alpha_rules.get(label) == alpha_rules.get(subject)]
    classics = (named("adaboost", alike) or named("adaboost")) + named("cripper")
    rivals = [label for label in classics if label != subject]
    others = [label for label in labels if label != subject]
    models = [label for label in others if algorithms[label] not in TRIVIAL]
    return subject, rivals or (models or others)[:2]
