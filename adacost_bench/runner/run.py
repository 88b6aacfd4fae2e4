"""Plans an experiment, runs the jobs that its folder lacks, and stores each as it ends."""

import logging
import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

import joblib

from adacost_bench.algorithms import warm_up
from adacost_bench.base.files import write_text
from adacost_bench.config import Experiment
from adacost_bench.report.measuring import measure
from adacost_bench.report.publish import is_published, publish
from adacost_bench.runner import notes
from adacost_bench.runner.attempt import Attempt, Keep
from adacost_bench.runner.cluster import connect, run_on_cluster
from adacost_bench.runner.local import run_locally
from adacost_bench.runner.manifest import manifest_of
from adacost_bench.runner.plan import Job, make_plan
from adacost_bench.runner.trial import try_arguments
from adacost_bench.store import Folder, Manifest, open_run
from adacost_bench.store.results import Run

logger = logging.getLogger(__name__)

Progress = Callable[[int, int], None]  # Jobs done, out of those that the folder lacked.


@dataclass(frozen=True)
class Forecast:
    jobs: int
    to_run: int
    unavailable: list[str]  # Why, for each data set that is not at hand.


@dataclass(frozen=True)
class Outcome:
    run: Run
    ran: int  # Jobs that the folder lacked, the failed ones among them.
    failures: dict[str, str]  # Why, by the job's name.
    unavailable: list[str]

    @property
    def complete(self) -> bool:
        return not self.run.missing


def dry_run(
    experiment: Experiment, out: Path, *, fresh: bool = False, scheduler: str | None = None
) -> Forecast:
    """Check all that `run` would, and count the jobs. Nothing is written."""
    folder = Folder(out)
    folder.check_writable()
    with connect(scheduler) if scheduler else nullcontext():
        plan = make_plan(experiment)
    notes.tell_of_cost_blindness(manifest_of(experiment, plan, out).cost_blind)
    try_arguments(plan)
    jobs = _distinct(plan.jobs)
    return Forecast(len(jobs), len(jobs if fresh else _lacking(jobs, folder)), plan.unavailable)


def run(
    experiment: Experiment,
    out: Path,
    *,
    jobs: int | None = None,
    fresh: bool = False,
    scheduler: str | None = None,
    report: bool = True,
    progress: Progress = lambda done, total: None,
    reuse: Sequence[Path] = (),
) -> Outcome:
    """Run what `out` lacks, on `jobs` processes (by default one a core) or on a Dask cluster.

    A failed job or a data set that is not at hand is a part of the outcome, not an error.
    A job that one of the result folders in `reuse` has finished is copied from there.
    """
    folder = Folder(out)
    folder.check_writable()
    plan = make_plan(experiment)
    manifest = manifest_of(experiment, plan, out)
    notes.tell_of_cost_blindness(manifest.cost_blind)
    with connect(scheduler) if scheduler else nullcontext() as client, folder.writing():
        if fresh:
            folder.clear()
        folder.save_manifest(manifest)
        wanted = _lacking(_distinct(plan.jobs), folder)
        lacking = _mixed([job for job in wanted if not _copied(job, folder, reuse)])
        logger.info("%s: %d of %d jobs to run.", out, len(lacking), len(_distinct(plan.jobs)))
        # Taken out of the plan, so that whoever is done with a data set can free it.
        data = {name: plan.data.pop(name) for name in {job.dataset for job in lacking}}
        plan.data.clear()
        attempts: list[Attempt] = []
        if lacking:
            keep = _keeper(folder, attempts, lambda: progress(len(attempts), len(lacking)))
            if client is None:
                _compile(lacking)
            progress(0, len(lacking))
            if client is None:
                run_locally(lacking, data, keep, jobs or joblib.cpu_count(), folder.scratch())
            else:
                run_on_cluster(lacking, data, keep, client)
        failures = _close(folder, manifest, attempts)
        finished = _measured(folder, experiment)
        notes.tell_of_fits(finished)
        if report and (wanted or not is_published(finished, folder)):
            publish(finished, folder)
    return Outcome(finished, len(lacking), failures, plan.unavailable)


def _measured(folder: Folder, experiment: Experiment) -> Run:
    """The config's metrics are stored, so that a later report imports none of their functions."""
    finished = open_run(folder.path)
    if not (measured := measure(finished, experiment.comparison.metrics)):
        return finished
    folder.save_manifest(replace(folder.manifest(), measured=measured))
    return open_run(folder.path)


def _distinct(jobs: list[Job]) -> list[Job]:
    """Two labels for one algorithm share their jobs."""
    return list({job.key: job for job in jobs}.values())


def _lacking(jobs: list[Job], folder: Folder) -> list[Job]:
    return [job for job in jobs if folder.results(job.key) is None]


def _copied(job: Job, folder: Folder, others: Sequence[Path]) -> bool:
    return any(folder.copy_job(job.key, Folder(other)) for other in others)


def _mixed(jobs: list[Job]) -> list[Job]:
    """Each data set's and algorithm's jobs, spread evenly over the run.

    Any stretch of the run is then a fair sample of it, so the pace so far gives the time left
    however much the jobs differ in size. A learner that fails does so in the first moments.
    """
    alike = defaultdict(list)
    for job in jobs:
        alike[job.dataset, job.label].append(job)
    place = {job: at / len(group) for group in alike.values() for at, job in enumerate(group)}
    return sorted(jobs, key=place.__getitem__)


def _compile(jobs: list[Job]) -> None:
    note = threading.Timer(5, logger.info, ["Compiling the learners. Later runs skip this."])
    note.start()
    try:
        warm_up({job.label: job.spec.estimator for job in jobs}.values())
    finally:
        note.cancel()


def _keeper(folder: Folder, attempts: list[Attempt], tick: Callable[[], None]) -> Keep:
    def keep(attempt: Attempt) -> None:
        if not attempt.failure:
            folder.save_results(attempt.key, attempt.results)
        attempts.append(replace(attempt, results=[]))
        tick()

    return keep


def _close(folder: Folder, manifest: Manifest, attempts: list[Attempt]) -> dict[str, str]:
    """Record and report what went wrong. The failures are returned by their jobs' names."""
    notes.tell_of_warnings(manifest, {attempt.key: attempt.warnings for attempt in attempts})
    manifest = replace(
        manifest, failures={attempt.key: attempt.failure for attempt in attempts if attempt.failure}
    )
    failures = notes.failures(manifest)
    notes.tell_of_failures(failures)
    if failures:
        folder.save_manifest(manifest)
        traces = dict.fromkeys(attempt.trace for attempt in attempts)
        listed = [f"{name}: {reason}" for name, reason in failures.items()]
        write_text(folder.failure_log, "\n".join([*listed, "", *filter(None, traces)]))
        logger.info("%s lists every failed job, and the tracebacks.", folder.failure_log)
    else:
        folder.failure_log.unlink(missing_ok=True)
    return failures
