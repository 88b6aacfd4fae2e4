"""One job in a worker, and the one joblib call that sends jobs to workers of any kind."""

import sys
import traceback
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

import joblib
from threadpoolctl import ThreadpoolController

from adacost_bench.algorithms import warm_up
from adacost_bench.base.errors import InputError
from adacost_bench.base.interrupts import OUT_OF_MEMORY, raise_if_interrupt
from adacost_bench.runner import fingerprint
from adacost_bench.runner.plan import Job
from adacost_bench.runner.scoring import score_split
from adacost_bench.runner.split_data import JobData
from adacost_bench.store.results import Result


@dataclass(frozen=True)
class Attempt:
    """A job's results, or why it has none. A raised error would end joblib's whole call."""

    key: str
    results: list[Result] = field(default_factory=list)
    failure: str = ""
    trace: str = ""
    warnings: tuple[str, ...] = ()


Keep = Callable[[Attempt], None]

_warm: set[str] = set()


def dispatch(
    jobs: Iterable[Job], data_of: Callable[[Job], Any], keep: Keep, **parallel: Any
) -> None:
    """Give `keep` each job's attempt as it ends. `data_of` gives its data, or a handle to that."""
    calls = (joblib.delayed(attempt)(job, data_of(job)) for job in jobs)
    attempts = joblib.Parallel(return_as="generator_unordered", batch_size=1, **parallel)(calls)
    for finished in attempts:
        try:
            keep(finished)
        except BaseException as error:
            attempts.throw(error)  # joblib stops its workers, and raises the error again.


def attempt(job: Job, data: JobData | Path) -> Attempt:
    try:
        if fingerprint.of_learner(job.spec.algorithm, job.spec.estimator) != job.learner:
            raise InputError(
                "The worker's code for this learner differs from the run's.",
                "Install the same versions everywhere, and run again.",
            )
        shared = _mapped(data) if isinstance(data, Path) else data
        _warm_up_once(job)
        # One thread a job keeps the cores from being crowded, and sums in one order.
        with (
            _thread_pools(len(sys.modules)).limit(limits=1),
            joblib.parallel_config(backend="sequential"),
            warnings.catch_warnings(record=True, action="default") as caught,
        ):
            results = score_split(job.spec, shared.rows_of(job.split))
    except (Exception, SystemExit) as error:
        raise_if_interrupt(error)
        return failed(job.key, error)
    return Attempt(
        job.key, results, warnings=tuple({_gist(warning.message) for warning in caught or ()})
    )


def failed(key: str, error: BaseException) -> Attempt:
    return Attempt(key, failure=reason_for(error), trace="".join(traceback.format_exception(error)))


def reason_for(error: BaseException) -> str:
    if isinstance(error, MemoryError):
        return f"{OUT_OF_MEMORY} Each of the --jobs needs memory of its own."
    return str(error) if isinstance(error, InputError) else _gist(error)


def _warm_up_once(job: Job) -> None:
    """Otherwise a process's first job would count the loading of kernels as its fitting time."""
    if job.label not in _warm:
        warm_up([job.spec.estimator])
        _warm.add(job.label)


def _gist(error: object) -> str:
    first_line = str(error).strip().partition("\n")[0]
    return f"{type(error).__name__}: {first_line}".rstrip(": ")


@lru_cache(maxsize=16)
def _mapped(path: Path) -> JobData:
    return joblib.load(path, mmap_mode="r")


@lru_cache(maxsize=1)
def _thread_pools(modules_loaded: int) -> ThreadpoolController:
    """Finding them takes as long as a small job, and only an import can add one."""
    return ThreadpoolController()
