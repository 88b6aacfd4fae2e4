"""`beta`: AdaCost's cost adjustment function, written in a config as two formulas of c."""

from dataclasses import dataclass

import numpy as np
from pydantic import ConfigDict, field_validator

from adacost_bench.algorithms.base import Options
from adacost_bench.base.arrays import Floats
from adacost_bench.base.errors import InputError
from adacost_bench.formulas.expression import Expression, columns_in, evaluate
from adacost_bench.formulas.formula import parse
from adacost_bench.learners.boosting import AdaCost
from adacost_bench.learners.boosting.alpha import ALPHA_RULES
from adacost_bench.learners.boosting.updates import Examples

_PAPERS = "The paper's is beta: {right: 0.5 - 0.5 * c, wrong: 0.5 + 0.5 * c}."


@dataclass(frozen=True)
class FormulaBeta:
    right: Expression
    wrong: Expression

    def __call__(self, sign: Floats, c: Floats) -> Floats:
        return np.where(sign > 0, evaluate(self.right, {"c": c}), evaluate(self.wrong, {"c": c}))


class BetaOptions(Options):
    """β for an example that is right and for one that is wrong. c is its cost over the largest."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    right: str
    wrong: str

    @field_validator("right", "wrong")
    @classmethod
    def _reads_only_c(cls, text: str) -> str:
        if others := set(columns_in(parse(text))) - {"c"}:
            raise InputError(f"beta reads '{min(others)}', and knows only the cost c.", _PAPERS)
        return text

    def update(self) -> AdaCost:
        return AdaCost(FormulaBeta(parse(self.right), parse(self.wrong)))

    def check(self, alpha: str) -> None:
        """The paper's conditions on β, for costs from near 0 to the largest."""
        c = np.arange(1, 101) / 100
        try:
            self.update().check(Examples.of(c, c > 0.5), ALPHA_RULES[alpha])
        except InputError as error:
            raise InputError(error.problem, _PAPERS) from error
