"""Our own objects inside an embedded one, such as RIPPER in scikit-learn's bagging.

The archive names their classes by the first release's import paths.
"""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from adacost_bench.tables.features import Columns

# From a class's old module, or its old module and name, to its module today.
_MOVED = {
    "adacost_bench.learners.features": "adacost_bench.tables.features",
    "adacost_bench.learners.rules.RuleList": "adacost_bench.scorers.rules",
    "adacost_bench.learners.componentwise.path": "adacost_bench.scorers.componentwise",
    "adacost_bench.learners.componentwise.terms": "adacost_bench.scorers.terms",
    "adacost_bench.learners.preparation.Preparation": __name__,
}


@dataclass(frozen=True, eq=False)
class Preparation:
    """The first release's, which held scikit-learn's encoders."""

    columns: Columns
    transformer: Any

    def apply(self, frame: pd.DataFrame) -> Any:
        if self.transformer is None:
            return frame
        return self.transformer.transform(self.columns.encode(frame))


def with_todays_names(node: Any) -> Any:
    if isinstance(node, list):
        return list(map(with_todays_names, node))
    if not isinstance(node, dict):
        return node
    node = {key: with_todays_names(item) for key, item in node.items()}
    if isinstance(module := node.get("__module__"), str):
        moved = _MOVED.get(f"{module}.{node['__class__']}") or _MOVED.get(module)
        node["__module__"] = moved or module
    return node
