"""The archive names each class by its import path at the time. Here they get today's."""

import json
from importlib.metadata import version
from typing import Any

from adacost_bench.scorers.from_sklearn import TREES

_NESTED, _STAND_INS = f"{__package__}.nested", f"{__package__}.stand_ins"
# From a class's old module, or its old module and name, to its module today.
_MOVED = {
    "adacost_bench.learners.features": "adacost_bench.tables.features",
    "adacost_bench.learners.rules.RuleList": "adacost_bench.scorers.rules",
    "adacost_bench.learners.componentwise.path": "adacost_bench.scorers.componentwise",
    "adacost_bench.learners.componentwise.terms": "adacost_bench.scorers.terms",
    "adacost_bench.learners.preparation.Preparation": _NESTED,
    "adacost_bench.learners.blend": _NESTED,
}


def with_todays_names(tree: Any, saved_with: str) -> Any:
    """Under another scikit-learn than `saved_with`, some of its classes get a stand-in."""
    needs_stand_ins = saved_with != version("scikit-learn")

    def renamed(node: dict[str, Any]) -> dict[str, Any]:
        if isinstance(module := node.get("__module__"), str):
            moved = _MOVED.get(f"{module}.{node['__class__']}") or _MOVED.get(module)
            node["__module__"] = moved or module
            if needs_stand_ins and module.startswith("sklearn."):
                _use_stand_in(node, saved_with)
        return node

    return json.loads(json.dumps(tree), object_hook=renamed)


def _use_stand_in(node: dict[str, Any], saved_with: str) -> None:
    if node["__loader__"] != "ObjectNode":
        return
    if node["__class__"] in TREES and (nodes := node["content"]["content"].get("tree_")):
        node.update(__module__=_STAND_INS, __class__="DecisionTreeClassifier")
        nodes.update(__module__=_STAND_INS, __class__="Nodes", __loader__="ObjectNode")
    elif (
        node["__class__"] == "_CalibratedClassifier"
        and saved_with.startswith(("1.8.", "1.9."))
        and len(node["content"]["content"]["calibrators"]["content"]) == 1
    ):
        node.update(__module__=_STAND_INS, __class__="Calibration")
