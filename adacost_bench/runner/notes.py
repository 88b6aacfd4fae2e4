"""What a finished run has to say besides its table."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable

from adacost_bench.report.summary import never_voted, summarise_splits
from adacost_bench.runner.attempt import Attempt
from adacost_bench.store import Manifest
from adacost_bench.store.results import Run

logger = logging.getLogger(__name__)

_MOST_NAMED = 5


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


def tell_of_warnings(manifest: Manifest, attempts: Iterable[Attempt]) -> None:
    label_of = {job.key: job.algorithm for job in manifest.jobs}
    counts = Counter((label_of[it.key], text) for it in attempts for text in it.warnings)
    for (label, text), jobs in counts.items():
        logger.warning("%s warned in %d of its jobs: %s", label, jobs, text)


def tell_of_fits(run: Run) -> None:
    for (dataset, label), fits in summarise_splits(run).groupby(
        ["dataset", "algorithm"], sort=False
    ):
        if idle := int(never_voted(fits).sum()):
            logger.warning(
                "%s on %s skipped every round in %d of %d fits: no hypothesis earned a vote, "
                "so they all vote equally.",
                *(label, dataset, idle, len(fits)),
            )
        if choices := Counter(filter(None, fits["choice"])).most_common():
            chosen = [f"{choice} in {times} of {len(fits)} fits" for choice, times in choices]
            logger.info("%s on %s chose %s.", label, dataset, _some(chosen))


def _some(names: list[str]) -> str:
    more = [f"and {len(names) - _MOST_NAMED:,} more"] if len(names) > _MOST_NAMED else []
    return "; ".join(names[:_MOST_NAMED] + more)
