"""Format 1's skops archive: a zip of one JSON tree and the arrays that it names."""

import base64
import io
import json
from functools import cache, cached_property
from importlib.metadata import version
from typing import Any
from zipfile import ZipFile

import numpy as np

from adacost_bench.model_file import embedded
from adacost_bench.scorers.from_sklearn import TREES

_TREE = "schema.json"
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


class Archive:
    def __init__(self, packed: dict[str, Any] | None, trust: bool) -> None:
        self._packed, self._trust = packed or {}, trust

    def record(self, index: int) -> Any:
        """A stand-in with the object's class name and attributes. Nothing is imported or run."""
        return self._decode(self._tree["content"][index])

    def instance(self, index: int) -> Any:
        """The object itself, for a class that has no form as plain arrays."""
        return self._instances[index]

    @cached_property
    def _zip(self) -> ZipFile:
        return ZipFile(io.BytesIO(base64.b64decode(self._packed["archive"])))

    @cached_property
    def _tree(self) -> Any:
        return json.loads(self._zip.read(_TREE))

    @cached_property
    def _instances(self) -> list[Any]:
        """Without our own encoders, which another scikit-learn might refuse and nothing needs."""
        from adacost_bench.model_file.format_1.nested import upgrade  # It needs scikit-learn.

        nothing = {"__class__": "str", "__module__": "builtins", "__loader__": "JsonNode"}
        nothing |= {"content": "null", "is_json": "true"}
        parts = self._tree["content"]
        parts = [nothing if part["__class__"] == "ColumnTransformer" else part for part in parts]
        saved_with = self._packed["scikit-learn"]
        parts = _with_todays_names(parts, saved_with)
        with ZipFile(buffer := io.BytesIO(), "w") as copy:
            copy.writestr(_TREE, json.dumps(self._tree | {"content": parts}))
            for name in set(self._zip.namelist()) - {_TREE}:
                copy.writestr(name, self._zip.read(name))
        # From here on the model depends on a version, which it then states as format 2 does.
        self._packed["libraries"] = {"scikit-learn": saved_with}
        instances = embedded.unpack(buffer.getvalue(), self._packed["skops"], self._trust)
        upgrade(instances, set())
        return instances

    def _decode(self, node: dict[str, Any]) -> Any:
        content: Any = node.get("content")
        match node["__loader__"]:
            case "JsonNode":
                return json.loads(content)
            case "NdArrayNode" if node["type"] == "numpy":
                return np.load(io.BytesIO(self._zip.read(node["file"])), allow_pickle=False)[()]
            case "ListNode" | "TupleNode":
                return [self._decode(item) for item in content]
            case "ObjectNode" | "TreeNode":
                stand_in = _class(node["__module__"], node["__class__"])()
                if content and content["__loader__"] == "DictNode":
                    attributes = content["content"].items()
                    vars(stand_in).update({key: self._decode(item) for key, item in attributes})
                return stand_in
        return None  # Such as a loss or a random generator, which scoring does not need.


@cache
def _class(module: str, name: str) -> type:
    return type(name, (), {"__module__": module})


def _with_todays_names(tree: Any, saved_with: str) -> Any:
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
