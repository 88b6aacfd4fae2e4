"""The regression example of the lecture on component-wise boosting."""

from io import BytesIO
from typing import Literal

import pandas as pd

from adacost_bench.datasets.builtin_set import BuiltinSet, as_features
from adacost_bench.datasets.dataset import Dataset
from adacost_bench.datasets.download import RemoteFile, fetch
from adacost_bench.tables.schema import NumberColumn

_COUNTRIES = {
    "Ethiopia": "ETH",
    "Germany": "GER",
    "South Africa": "ZAF",
    "Sweden": "SWE",
    "United States of America": "USA",
}


class LifeExpectancy(BuiltinSet):
    about = "WHO: life expectancy in 5 countries over 16 years; regression; downloaded on first use"
    target = NumberColumn("Life.expectancy")
    downloads = (
        RemoteFile(
            "https://raw.githubusercontent.com/slds-lmu/lecture_sl/"
            "1e72473bdc8bc6bb9f995e7145a1456d44960ded/"
            "slides/boosting/data/who-life-expectancy-data.csv",
            "872125dd1dd0f9140fbead61df20585a815f5cf47db68f08bf54efaf87963b11",
        ),
    )
    name: Literal["life-expectancy"] = "life-expectancy"

    def _whole(self) -> Dataset:
        (content,) = fetch(self.downloads, self.label)
        table = pd.read_csv(BytesIO(content))
        table.columns = table.columns.str.strip().str.replace(" ", ".")
        table["Country"] = table["Country"].map(_COUNTRIES)
        table = table.dropna(subset="Country", ignore_index=True)
        X = as_features(table[["Country", "Year", "BMI", "Adult.Mortality"]])
        return self._dataset(X, table[self.target.name].to_numpy(float))
