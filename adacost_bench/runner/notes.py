"""A run's warnings and notes."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from adacost_bench.report.summary import never_voted, summarise_splits
from adacost_bench.store import Manifest
from adacost_bench.store.results import Run

logger = logging.getLogger(__name__)

_MAX_NAMED = 5


class _Recorder(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.texts: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.texts.append(record.getMessage())


@contextmanager
def recorded_warnings() -> Iterator[list[str]]:
    """The package's warnings within this block, for the report. They are still logged."""
    package, recorder = logging.getLogger("adacost_bench"), _Recorder()
    unhandled = not package.hasHandlers()
    package.addHandler(recorder)
    try:
        yield recorder.texts
    finally:
        package.removeHandler(recorder)
        for text in recorder.texts * unhandled:  # The recorder kept them from standard error.
            logger.warning("%s", text)


def tell_of_cost_blindness(labels: Sequence[str]) -> None:
    for label in labels:
        logger.warning(
            "%s is cost-blind: its fit takes no costs, and its own predict decides. To change"
            " that, set `fit_costs` or `decide: min-risk`.",
            label,
        )


def tell_of_skipped_rounds(label: str, dataset: str, fits: str) -> None:
    logger.warning(
        "%s on %s skipped every round%s: no hypothesis earned a vote, so they all vote equally.",
        *(label, dataset, fits),
    )


def failures(manifest: Manifest) -> dict[str, str]:
    """Why each failed job failed, by its name."""
    return {
        f"{manifest.name_of(job.dataset, job.algorithm, job.settings)}, {job.split}": reason
        for job in manifest.jobs
        if (reason := manifest.failures.get(job.key))
    }


def tell_of_failures(by_name: dict[str, str]) -> None:
    names_by_reason = defaultdict(list)
    for name, reason in by_name.items():
        names_by_reason[reason].append(name)
    for reason, names in names_by_reason.items():
        logger.warning("Failed: %s.\n  %s", _some(names), reason)


def tell_of_warnings(manifest: Manifest, warnings: Mapping[str, Sequence[str]]) -> None:
    """`warnings` has those of each job, by its key."""
    label_of = {job.key: job.algorithm for job in manifest.jobs}
    counts = Counter((label_of[key], text) for key, texts in warnings.items() for text in texts)
    for (label, text), jobs in counts.items():
        logger.warning("%s warned in %d of its jobs: %s", label, jobs, text)


def tell_of_fits(run: Run) -> None:
    for (dataset, label), fits in summarise_splits(run).groupby(
        ["dataset", "algorithm"], sort=False
    ):
        if idle := int(never_voted(fits).sum()):
            tell_of_skipped_rounds(label, dataset, f" in {idle} of {len(fits)} fits")


def _some(names: list[str]) -> str:
    more = [f"and {len(names) - _MAX_NAMED:,} more"] if len(names) > _MAX_NAMED else []
    return "; ".join(names[:_MAX_NAMED] + more)
