"""Three UCI sets of many classes, from the copies that come with scikit-learn."""

from typing import ClassVar, Literal

from adacost_bench.datasets.builtin_set import BuiltinSet, as_features
from adacost_bench.datasets.dataset import Dataset
from adacost_bench.tables.schema import ClassColumn


class BundledSet(BuiltinSet):
    target: ClassVar[ClassColumn]

    def _whole(self) -> Dataset:
        from sklearn import datasets  # Slow to import, and most configs have no use for it.

        X, y = getattr(datasets, f"load_{self.name}")(return_X_y=True, as_frame=True)
        return self._dataset(as_features(X), y.to_numpy())


class Iris(BundledSet):
    about = "UCI: 150 flowers of 3 species"
    target = ClassColumn("class", ("setosa", "versicolor", "virginica"))
    name: Literal["iris"] = "iris"


class Wine(BundledSet):
    about = "UCI: 178 wines from 3 cultivars"
    target = ClassColumn("class", ("class_0", "class_1", "class_2"))
    name: Literal["wine"] = "wine"


class Digits(BundledSet):
    about = "UCI: 1,797 handwritten digits, in 10 classes"
    target = ClassColumn("class", tuple("0123456789"))
    name: Literal["digits"] = "digits"
