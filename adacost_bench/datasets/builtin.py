"""The data sets that a config can ask for by name."""

from adacost_bench.datasets.boolean import Boolean
from adacost_bench.datasets.builtin_set import BuiltinSet
from adacost_bench.datasets.life_expectancy import LifeExpectancy
from adacost_bench.datasets.many_classes import Digits, Iris, Wine
from adacost_bench.datasets.real_costs import Bank, German, Gmsc, Pakdd, TvChurn
from adacost_bench.datasets.synthetic_fraud import SyntheticFraud
from adacost_bench.datasets.uci import BreastCancer, Crx, Dis, Hypothyroid, Wpbc

__all__ = ["BUILTIN", "BuiltinSet"]

_SETS = (
    *(Hypothyroid, Boolean, Dis, Crx, BreastCancer, Wpbc, SyntheticFraud, LifeExpectancy),
    *(Gmsc, Pakdd, Bank, TvChurn, German),
    *(Iris, Wine, Digits),
)

BUILTIN: dict[str, type[BuiltinSet]] = {kind.model_fields["name"].default: kind for kind in _SETS}
