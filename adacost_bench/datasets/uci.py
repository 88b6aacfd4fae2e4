"""The paper's five sets from the UCI repository. Four are shipped, and dis is downloaded."""

from collections.abc import Sequence
from dataclasses import replace
from io import BytesIO
from typing import ClassVar, Literal

import numpy as np
import pandas as pd

from adacost_bench.base.files import shipped
from adacost_bench.base.task import Task
from adacost_bench.datasets.builtin_set import BuiltinSet, as_features
from adacost_bench.datasets.dataset import Dataset
from adacost_bench.datasets.download import RemoteFile, fetch
from adacost_bench.formulas.formula import Formula
from adacost_bench.tables.schema import LabelColumn

_THYROID = "https://archive.ics.uci.edu/ml/machine-learning-databases/thyroid-disease"
_DIS_COLUMNS = (
    *("age", "sex", "on_thyroxine", "query_on_thyroxine", "on_antithyroid_medication", "sick"),
    *("pregnant", "thyroid_surgery", "I131_treatment", "query_hypothyroid", "query_hyperthyroid"),
    *("lithium", "goitre", "tumor", "hypopituitary", "psych", "TSH_measured", "TSH"),
    *("T3_measured", "T3", "TT4_measured", "TT4", "T4U_measured", "T4U", "FTI_measured", "FTI"),
    *("TBG_measured", "TBG", "referral_source", "class"),
)


class ShippedSet(BuiltinSet):
    """`data/<name>.csv`, with its labels in the column `class`."""

    target: ClassVar[LabelColumn]

    def _whole(self) -> Dataset:
        table = pd.read_csv(shipped("data") / f"{self.name}.csv")
        y = table.pop("class").isin(self.target.positive).to_numpy()
        return self._dataset(as_features(table), y)


class Hypothyroid(ShippedSet):
    about = "UCI: 3,163 thyroid patients, 4.8% hypothyroid"
    target = LabelColumn("class", ("hypothyroid",), ("negative",))
    name: Literal["hypothyroid"] = "hypothyroid"


class Crx(ShippedSet):
    about = "UCI: 690 credit card applications, 44.5% in class +"
    target = LabelColumn("class", ("+",), ("-",))
    name: Literal["crx"] = "crx"


class BreastCancer(ShippedSet):
    about = "UCI: 699 breast tumour samples, 34.5% malignant"
    target = LabelColumn("class", ("malignant",), ("benign",))
    name: Literal["breast-cancer"] = "breast-cancer"


class Wpbc(ShippedSet):
    about = "UCI: 198 breast cancer patients, 23.7% with a recurrence"
    target = LabelColumn("class", ("R",), ("N",))
    name: Literal["wpbc"] = "wpbc"

    def load(
        self,
        cost_columns: Sequence[str] = (),
        regression: bool = False,
        *,
        task: Task | None = None,
        conditions: Sequence[Formula] = (),
    ) -> Dataset:
        dataset = super().load(cost_columns, regression, task=task, conditions=conditions)
        if "Time" not in dataset.X:
            return dataset
        caveat = (
            f"{self.label} includes Time (months to a recurrence, or else months free of "
            "disease), which gives the outcome away."
        )
        return replace(dataset, caveat=caveat)


class Dis(BuiltinSet):
    about = "UCI: 2,800 + 972 thyroid patients, 1.5% discordant; downloaded on first use"
    downloads = (
        RemoteFile(
            f"{_THYROID}/dis.data",
            "a3bd9146673142d1f0cf0322b2a9d4a933015b99e7194512a98e24c1c8ac56c4",
        ),
        RemoteFile(
            f"{_THYROID}/dis.test",
            "e6a1151e2a4c5f5b59cbd2d5932f488e9f28968e426956982a398319427fd383",
        ),
    )
    target = LabelColumn("class", ("discordant",), ("negative",))
    name: Literal["dis"] = "dis"

    def _whole(self) -> Dataset:
        # A row ends in its label and a record id: "negative.|3733".
        train, test = (
            pd.read_csv(BytesIO(content), names=_DIS_COLUMNS, na_values="?", comment="|")
            for content in fetch(self.downloads, self.label)
        )
        table = pd.concat([train, test], ignore_index=True)
        y = (table.pop("class") == "discordant.").to_numpy()
        return self._dataset(as_features(table), y, is_test=np.arange(len(y)) >= len(train))
