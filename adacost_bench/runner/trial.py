"""For `--dry-run`: a fit on a few rows, of each algorithm whose arguments only a fit checks."""

import warnings

import numpy as np

from adacost_bench.base.errors import InputError
from adacost_bench.base.interrupts import raise_if_interrupt
from adacost_bench.model.fitting import fit_models
from adacost_bench.runner.attempt import reason_for
from adacost_bench.runner.plan import Plan

ROWS_OF_A_CLASS = 150


def try_arguments(plan: Plan) -> None:
    for job in {(job.dataset, job.label): job for job in plan.jobs}.values():
        if not job.spec.algorithm.need_a_trial:
            continue
        data = plan.data[job.dataset]
        indices = _few(data.trial_rows(job.split), data.dataset.y)
        try:
            with warnings.catch_warnings(action="ignore"):  # They would be about so few rows.
                for model, _ in fit_models(job.spec, data.dataset, indices):
                    if model.policy is not None:
                        model.score(data.dataset.take(indices))
        except Exception as error:  # The learner may be anyone's code.
            raise_if_interrupt(error)
            failed = f"{job.label} failed in a trial on {len(indices)} rows of {job.dataset}"
            if isinstance(error, InputError):
                raise InputError(f"{failed}: {error.problem}", error.fix) from error
            problem = f"{failed}: {reason_for(error).rstrip('.')}."
            raise InputError(problem, "Check its arguments in the config.") from error


def _few(indices: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Evenly spread over each class."""
    of_row = y[indices] > 0 if y.dtype.kind == "f" else y[indices]
    classes = [indices[of_row == label] for label in np.unique(of_row)]
    return np.sort(np.concatenate([rows[:: len(rows) // ROWS_OF_A_CLASS + 1] for rows in classes]))
