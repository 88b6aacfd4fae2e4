"""A report's figures. Importing this loads matplotlib."""

from collections.abc import Callable
from pathlib import Path

from adacost_bench.formatting import style
from adacost_bench.report.figures import actions, boosters, curves, days, overview, scatter
from adacost_bench.report.figures.panels import Drawing
from adacost_bench.report.findings import Findings

# By the name of its files. A painter gives None for a run that has no use for its figure.
PAINTERS: dict[str, Callable[[Findings], Drawing | None]] = {
    "action-map": actions.action_map,
    "savings-by-flags": days.savings_by_flags,
    "over-time": days.over_time,
    "final-loss": overview.final_loss,
    "loss-by-cost": overview.loss_by_cost,
    "loss-ratio": scatter.loss_ratio,
    "loss-by-round": boosters.loss_by_round,
    "loss-ratio-by-month": scatter.loss_ratio_by_split,
    "training-bound": boosters.training_bound,
    "critical-difference": overview.critical_difference,
    "precision-recall": curves.precision_recall,
    "calibration": curves.calibration,
    "cost-curve": curves.cost_curve,
    "brier-curve": curves.brier_curve,
}


def write_figures(findings: Findings, folder: Path) -> dict[Path, str]:
    """The caption of each file written."""
    captions: dict[Path, str] = {}
    with style.styled():
        for name, paint in PAINTERS.items():
            if drawing := paint(findings):
                captions |= dict.fromkeys(
                    style.save(drawing.figure, folder / name), drawing.caption
                )
    return captions
