"""Jobs on this machine's cores."""

import logging
import os
import warnings
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor
from pathlib import Path

import joblib

from adacost_bench.base import processes
from adacost_bench.runner.attempt import Attempt, Keep, dispatch
from adacost_bench.runner.plan import Job
from adacost_bench.runner.split_data import JobData

logger = logging.getLogger(__name__)

_DIED = "Its worker process died, also when the job ran alone. It may need more memory."


def run_locally(
    jobs: list[Job], data: dict[str, JobData], keep: Keep, workers: int, scratch: Path
) -> None:
    """With several workers `data` is emptied, so that memory holds one copy for all of them."""
    if workers == 1:
        dispatch(jobs, lambda job: data[job.dataset], keep, n_jobs=1)
        return
    files = {name: scratch / f"{number}.data" for number, name in enumerate(data)}
    for name, file in files.items():
        joblib.dump(data.pop(name), file)
    pool = _Pool(jobs, files, keep, max(2, min(workers, len(jobs))))
    while pool.waiting:
        suspects = pool.run(list(pool.waiting.values()))
        if suspects:
            logger.warning("A worker died. The jobs that were under way now run one at a time.")
        for job in suspects:
            if pool.run([job]):
                pool.keep(Attempt(job.key, failure=_DIED))


class _Pool:
    def __init__(self, jobs: list[Job], files: dict[str, Path], keep: Keep, workers: int) -> None:
        self.waiting = {job.key: job for job in jobs}
        self._files, self._keep, self._workers = files, keep, workers

    def keep(self, attempt: Attempt) -> None:
        del self.waiting[attempt.key]
        self._keep(attempt)

    def run(self, jobs: list[Job]) -> list[Job]:
        """If a worker dies, the jobs that may have killed it: joblib does not say which did."""
        sent = jobs[:1]

        def sending() -> Iterator[Job]:
            for index, job in enumerate(jobs):
                sent[index:] = [job]
                yield job

        setup = {"initializer": processes.exit_with_parent, "initargs": (os.getpid(),)}
        with joblib.parallel_config("loky", inner_max_num_threads=1), warnings.catch_warnings():
            # loky takes the growing share of mapped data for a leak, and replaces the worker.
            warnings.filterwarnings("ignore", "A worker stopped while some jobs")
            try:
                dispatch(
                    sending(),
                    lambda job: self._files[job.dataset],
                    self.keep,
                    n_jobs=self._workers,
                    max_nbytes=None,
                    **setup,
                )
            except BrokenExecutor:
                return [job for job in sent if job.key in self.waiting]
        return []
