"""A YAML file as a tree in which every value knows its line and the text that was typed.

PyYAML types scalars by YAML 1.1, which reads `no` as false, `1:9` as 69 and `1e-3` as text. So
it only parses here, and scalars are typed by the core schema of YAML 1.2.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import yaml

from adacost_bench.base.errors import InputError

MAX_BYTES = 256 * 1024
MAX_LEVELS = 20
MAX_VALUES = 20_000  # With each alias counted as all that it stands for.

_CORE_SCHEMA: dict[str, Callable[[str], Any]] = {
    r"null|Null|NULL|~|": lambda text: None,
    r"true|True|TRUE": lambda text: True,
    r"false|False|FALSE": lambda text: False,
    r"[-+]?[0-9]{1,100}": int,
    r"0o[0-7]{1,100}|0x[0-9a-fA-F]{1,100}": lambda text: int(text, 0),
    r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?": float,
    r"[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)": lambda text: float(text.replace(".", "")),
}
_PLAIN, _UNTAGGED, _TEXT = "plain", "untagged", "tag:yaml.org,2002:str"
_NO_BREAK_SPACE = "\N{NO-BREAK SPACE}"


@dataclass(frozen=True)
class Node:
    value: Any  # A scalar, a list of nodes, or a dict from text to nodes.
    file: str
    line: int  # Of its key, if it has one.
    text: str = ""  # A scalar as it was typed.

    @property
    def where(self) -> str:
        return f"{self.file}, line {self.line}"

    @property
    def is_scalar(self) -> bool:
        return not isinstance(self.value, list | dict)

    def items(self) -> list["Node"]:
        """The entries of a list. A single value serves as a list of one."""
        return self.value if isinstance(self.value, list) else [self]

    def plain(self, keep_text: Callable[[Any], bool] = lambda value: False) -> Any:
        """As lists, dicts and scalars. Those that `keep_text` picks stay as they were typed."""
        if isinstance(self.value, list):
            return [item.plain(keep_text) for item in self.value]
        if isinstance(self.value, dict):
            return {key: item.plain() for key, item in self.value.items()}
        return self.text if keep_text(self.value) else self.value

    def error(self, problem: str, fix: str = "") -> InputError:
        return InputError(problem, fix, self.where)


def read(path: Path) -> Node:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"It cannot be read: {error.strerror}.", where=str(path)) from error
    if len(content) > MAX_BYTES:
        raise InputError(
            f"It is larger than a config may be ({MAX_BYTES // 1024} KiB).",
            "If it is a table, `adacost-bench init` writes a config for it.",
            str(path),
        )
    try:
        return _Parser(content, str(path)).tree()
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, path) from error
    except yaml.YAMLError as error:
        raise InputError(
            "It is not plain text in UTF-8.", "Save it as UTF-8, with no formatting.", str(path)
        ) from error


class _Parser(yaml.BaseLoader):
    def __init__(self, content: bytes, file: str) -> None:
        super().__init__(content)
        self.file, self.level, self.values = file, 0, 0

    def tree(self) -> Node:
        root = self.get_single_node()
        return Node(None, self.file, 1) if root is None else self._convert(root, 0)

    def resolve(self, kind: Any, value: Any, implicit: Any) -> str:
        return _PLAIN if kind is yaml.ScalarNode and implicit[0] else _UNTAGGED

    def compose_node(self, parent: Any, index: Any) -> Any:
        self.level += 1
        self._check_limits(self.level, Node(None, self.file, self.line + 1))
        node = super().compose_node(parent, index)
        self.level -= 1
        return node

    def _check_limits(self, level: int, here: Node) -> None:
        if level > MAX_LEVELS:
            raise here.error(f"Values are nested over {MAX_LEVELS} deep.", "Nest them less.")
        if self.values > MAX_VALUES:
            raise here.error(
                f"The config has over {MAX_VALUES:,} values, counting those behind aliases.",
                "Split it into several experiments.",
            )

    def _convert(self, node: yaml.Node, level: int) -> Node:
        here = Node(None, self.file, node.start_mark.line + 1)
        self.values += 1
        self._check_limits(level, here)  # Again, since an alias may hold itself.
        if node.tag not in (_PLAIN, _UNTAGGED, _TEXT):
            raise here.error(f"Tags such as '{node.tag}' are not read.", "Put the value in quotes.")
        if isinstance(node, yaml.SequenceNode):
            return replace(here, value=[self._convert(item, level + 1) for item in node.value])
        if isinstance(node, yaml.MappingNode):
            return replace(here, value=self._mapping(node, level + 1))
        value = _typed(node.value) if node.tag == _PLAIN else node.value
        return replace(here, value=value, text=node.value)

    def _mapping(self, node: yaml.MappingNode, level: int) -> dict[str, Node]:
        entries: dict[str, Node] = {}
        for key_node, value_node in node.value:
            key = self._convert(key_node, level)
            _check_key(key, entries)
            entries[key.text] = replace(self._convert(value_node, level), line=key.line)
        for merged in entries.pop("<<").items() if "<<" in entries else ():
            if not isinstance(merged.value, dict):
                raise merged.error(
                    "'<<' merges a mapping, and this value is not one.",
                    "Give it the alias of a mapping.",
                )
            entries = merged.value | entries
        return entries


def _typed(text: str) -> Any:
    for pattern, convert in _CORE_SCHEMA.items():
        if re.fullmatch(pattern, text):
            return convert(text)
    return text


def _check_key(key: Node, earlier: dict[str, Node]) -> None:
    if not key.is_scalar:
        raise key.error("A key must be a word.", "Look for a doubled bracket or a stray colon.")
    if _NO_BREAK_SPACE in key.text:
        raise key.error("This line has no-break spaces.", "Replace them with plain spaces.")
    if key.text in earlier:
        raise key.error(
            f"The key '{key.text}' is repeated: line {earlier[key.text].line} has it too.",
            "Keep one. Several values go in a list, such as [2, 5].",
        )


def _syntax_error(error: yaml.MarkedYAMLError, path: Path) -> InputError:
    problem, context = error.problem or "", error.context or ""
    mark = error.problem_mark
    if "'\\t'" in problem:
        fix = "Use spaces, not tabs."
    elif "escape" in problem or "escape" in context or "hexadecimal" in problem:
        fix = "Put text with backslashes in single quotes."
    elif "single document" in context:
        fix = "Give one experiment a file."
    elif any(part in context for part in ("flow", "quoted", "simple key")):
        # The parser only notices further on, often at the end of the file.
        mark = error.context_mark or mark
        fix = "Look for a bracket or quote that is not closed, or a missing comma or colon."
        fix += " Put a formula that has a list in double quotes." if "got '['" in problem else ""
    else:
        fix = "Check the indentation, put a space after each colon, and quote text with symbols."
    where = f"{path}, line {mark.line + 1}" if mark else str(path)
    return InputError(f"This is not valid YAML: {problem}.", fix, where)
