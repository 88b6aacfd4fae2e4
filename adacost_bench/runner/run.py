"""Plans an experiment, runs the jobs that its folder lacks, and stores each as it ends."""

import logging
import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import joblib

from adacost_bench.algorithms import warm_up
from adacost_bench.base import memory
from adacost_bench.base.files import write_text
from adacost_bench.config import Experiment
from adacost_bench.report.measuring import measure
from adacost_bench.report.publish import is_published, publish
from adacost_bench.runner import notes
from adacost_bench.runner.attempt import Attempt, Keep
from adacost_bench.runner.cluster import connect, largest_worker, run_on_cluster
from adacost_bench.runner.data import at_its_entry
from adacost_bench.runner.local import run_locally
from adacost_bench.runner.manifest import manifest_of
from adacost_bench.runner.plan import Job, Plan, make_plan
from adacost_bench.runner.split_data import JobData
from adacost_bench.runner.trial import try_arguments
from adacost_bench.store import Folder, Manifest, open_run
from adacost_bench.store.results import Run

logger = logging.getLogger(__name__)

_BYTES_A_WORKER = 300_000_000  # Python and the libraries.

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
    with connect(scheduler) if scheduler else nullcontext() as client:
        plan = make_plan(experiment)
        to_run = _distinct(plan.jobs) if fresh else _lacking(_distinct(plan.jobs), folder)
        _jobs_that_fit(to_run, plan, client)
    notes.tell_of_cost_blindness(manifest_of(experiment, plan, out).cost_blind)
    try_arguments(plan)
    return Forecast(len(_distinct(plan.jobs)), len(to_run), plan.unavailable)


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
        due = _distinct(plan.jobs) if fresh else _lacking(_distinct(plan.jobs), folder)
        at_once = _jobs_that_fit(due, plan, client)
        if fresh:
            folder.clear()
        folder.save_manifest(manifest)
        lacking = _mixed([job for job in due if not _copied(job, folder, reuse)])
        logger.info("%s: %d of %d jobs to run.", out, len(lacking), len(_distinct(plan.jobs)))
        data = _data_for(lacking, plan, experiment, folder)
        attempts: list[Attempt] = []
        if lacking:
            keep = _keeper(folder, attempts, lambda: progress(len(attempts), len(lacking)))
            if client is None:
                _compile(lacking)
            progress(0, len(lacking))
            if client is None:
                run_locally(
                    lacking, data, keep, jobs or min(joblib.cpu_count(), at_once), folder.scratch()
                )
            else:
                run_on_cluster(lacking, data, keep, client)
        folder.drop_rows()
        failures = _close(folder, manifest, attempts)
        finished = _measured(folder, experiment)
        notes.tell_of_fits(finished)
        if report and (due or not is_published(finished, folder)):
            publish(finished, folder)
    return Outcome(finished, len(lacking), failures, plan.unavailable)


def _jobs_that_fit(jobs: list[Job], plan: Plan, client: Any) -> int:
    """How many at once, on this machine. A job that cannot fit even alone is refused."""
    sizes = {(job.dataset, job.split): 0 for job in jobs}
    sizes = {(name, split): plan.data[name].job_bytes(split) for name, split in sizes}
    (name, split), needed = max(sizes.items(), key=lambda item: item[1], default=(("", ""), 0))
    limit = memory.total() if client is None else largest_worker(client)
    if limit is not None:
        memory.require(
            needed,
            f"A job on {name}, {split},",
            "Give the split fewer rows to train on and to test. For a Parquet log, set a lower"
            " `max_training_rows`.",
            limit=None if client is None else limit,
        )
    return max(1, memory.total() // (needed + _BYTES_A_WORKER))


def _data_for(
    jobs: list[Job], plan: Plan, experiment: Experiment, folder: Folder
) -> dict[str, JobData]:
    """Taken out of the plan, so that whoever is done with a data set can free it."""
    data = {}
    for source in experiment.datasets:
        loaded = plan.data.pop(source.label, None)
        if loaded and (splits := {job.split for job in jobs if job.dataset == source.label}):
            with at_its_entry(experiment, source):
                data[source.label] = loaded.for_jobs(splits, folder.rows(source.label))
    return data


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
