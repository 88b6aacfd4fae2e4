"""Jobs on a Dask cluster, whose workers need no disk in common with the run."""

import logging
import pickle
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from itertools import chain, count
from typing import Any

from joblib import ParallelBackendBase

from adacost_bench.base.errors import InputError
from adacost_bench.runner.attempt import Attempt, Keep, attempt, dispatch, failed
from adacost_bench.runner.plan import Job
from adacost_bench.runner.split_data import Data, JobData
from adacost_bench.runner.split_rows import SomeSplits

logger = logging.getLogger(__name__)

CONNECT_SECONDS = 10
MAX_SHARED_CELLS = 5_000_000  # A larger data set is sent a split at a time.

_MAX_TRIES_WITHOUT_PROGRESS = 3
_LOST = "The Dask scheduler no longer answers. Start it again, and give the same command."
_NEEDS = (
    "Each worker needs this version of adacost-bench, and any class of your own installed or on "
    "its PYTHONPATH."
)


@contextmanager
def connect(address: str) -> Iterator[Any]:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError(
            "--scheduler needs Dask.", "Install it with: pip install 'adacost-bench[dask]'"
        ) from error
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at '{address}' ({error}).",
            "Give the address that `dask scheduler` printed, such as tcp://HOST:8786.",
        ) from error
    with _without_dasks_log(), client:
        yield client


@contextmanager
def _without_dasks_log() -> Iterator[None]:
    """Dask logs a traceback for each thing that a lost connection breaks. We say it once."""
    loggers = [logging.getLogger(name) for name in ("distributed", "tornado")]
    loggers += [child for parent in loggers for child in _descendants(parent)]
    levels = [each.level for each in loggers]
    for each in loggers:
        each.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        for each, level in zip(loggers, levels, strict=True):
            each.setLevel(level)


def _descendants(parent: logging.Logger) -> list[logging.Logger]:
    names = logging.root.manager.loggerDict
    return [logging.getLogger(name) for name in list(names) if name.startswith(f"{parent.name}.")]


def run_on_cluster(jobs: list[Job], data: dict[str, JobData], keep: Keep, client: Any) -> None:
    waiting = {job.key: job for job in jobs}

    def kept(finished: Attempt) -> None:
        del waiting[finished.key]
        keep(finished)

    # Dask reruns a dead worker's jobs itself. This loop is for when the data's last copy is lost.
    stalled, cause = 0, ""
    while waiting and stalled < _MAX_TRIES_WITHOUT_PROGRESS and _answers(client):
        before = len(waiting)
        try:
            for wave in _waves(list(waiting.values()), data, _threads(client)):
                _run_wave(wave, data, kept, client)
        except (CancelledError, _ClusterError) as error:
            logger.debug("The cluster lost the data or the connection: %s", error)
            cause = str(error)
        stalled = stalled + 1 if len(waiting) == before else 0
    failure = f"The cluster kept losing the data ({cause}). {_NEEDS}" if _answers(client) else _LOST
    for key in list(waiting):
        kept(Attempt(key, failure=failure))


def _answers(client: Any) -> bool:
    return bool(client.status == "running" and client.scheduler_comm is not None)


class _ClusterError(Exception):
    """Not an OSError, because that would mean that the result folder cannot be written."""


def largest_worker(client: Any) -> int | None:
    """Its memory limit in bytes, if there are workers and they all have one."""
    workers = client.scheduler_info(n_workers=-1)["workers"].values()
    limits = [worker["memory_limit"] for worker in workers]
    return int(max(limits)) if limits and all(limits) else None


def _threads(client: Any) -> int:
    with _as_a_cluster_error():
        if not client.nthreads():
            logger.info("Waiting for the cluster's first worker.")
            client.wait_for_workers(1)
        return int(sum(client.nthreads().values()))


def _parcel_of(job: Job, data: dict[str, JobData]) -> tuple[str, str | None]:
    """What must be sent for a job: a data set, and which split of it unless it is small."""
    whole = data[job.dataset]
    is_large = isinstance(whole, Data) and whole.dataset.X.size > MAX_SHARED_CELLS
    return job.dataset, job.split if is_large else None


def _waves(jobs: list[Job], data: dict[str, JobData], threads: int) -> Iterator[list[Job]]:
    """The cluster holds at once no more splits of large data sets than it has threads."""
    by_parcel = defaultdict(list)
    for job in jobs:
        by_parcel[_parcel_of(job, data)].append(job)
    if small := [job for job in jobs if _parcel_of(job, data)[1] is None]:
        yield small
    large = [its_jobs for (_, split), its_jobs in by_parcel.items() if split is not None]
    for start in range(0, len(large), threads):
        yield list(chain.from_iterable(large[start : start + threads]))


def _run_wave(jobs: list[Job], data: dict[str, JobData], keep: Keep, client: Any) -> None:
    """A worker that lacks a job's data gets it from the others."""
    futures = {}
    with _as_a_cluster_error():
        for name, split in dict.fromkeys(_parcel_of(job, data) for job in jobs):
            parcel = data[name]
            if split is not None:
                parcel = SomeSplits({split: parcel.rows_of(split).alone()})
            (futures[name, split],) = client.scatter([parcel], broadcast=split is None, hash=False)
    try:
        backend = _DaskBackend(client)
        sent = {job.key: futures[_parcel_of(job, data)] for job in jobs}
        dispatch(jobs, lambda job: sent[job.key], keep, backend=backend, pre_dispatch="all")
    finally:
        for future in futures.values():
            future.release()


@contextmanager
def _as_a_cluster_error() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # A worker's own error, such as a missing module, is raised here.
        raise _ClusterError(f"{type(error).__name__}: {error}") from error


def _unpack_and_attempt(key: str, job: bytes, data: JobData) -> Attempt:
    try:
        return attempt(pickle.loads(job), data)
    except (ImportError, AttributeError) as error:
        return failed(key, InputError(f"A worker cannot load the learner ({error}).", _NEEDS))


class _DaskBackend(ParallelBackendBase):
    """joblib's own Dask backend waits for ever on a task that Dask has given up on."""

    supports_retrieve_callback = True

    def __init__(self, client: Any) -> None:
        super().__init__(nesting_level=0)
        self._client, self._order = client, count()
        self._key_of: dict[Any, str] = {}

    def effective_n_jobs(self, n_jobs: int) -> int:
        return 2  # Every job is sent at once. With 1, joblib would run them here.

    def submit(self, func: Any, callback: Callable[[Any], None]) -> Any:
        from distributed.protocol.pickle import dumps

        ((_, (job, data), _),) = func.items
        # Dask's scheduler unpickles a task's arguments. As bytes, they need no learner there.
        task = _unpack_and_attempt, job.key, dumps(job), data
        future = self._client.submit(*task, pure=False, priority=-next(self._order))
        self._key_of[future] = job.key
        future.add_done_callback(callback)
        return future

    def retrieve_result_callback(self, future: Any) -> list[Attempt]:
        key = self._key_of.pop(future)
        if future.status == "error":  # It killed several workers, or none could load it.
            return [failed(key, future.exception())]
        with _as_a_cluster_error():
            return [future.result()]

    def abort_everything(self, ensure_ready: bool = True) -> None:
        for future in list(self._key_of):
            future.release()
