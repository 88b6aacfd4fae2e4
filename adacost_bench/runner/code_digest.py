"""A digest of some modules' code, and of all that they import, wherever it lives."""

import ast
import hashlib
import sys
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib import metadata, util
from pathlib import Path

from adacost_bench import _HOMES

PACKAGE = "adacost_bench"
# Known by their versions. Of their parts, only the learners count: arrays, base classes and input
# checks give the same numbers in every version.
_LIBRARIES = {"sklearn": "scikit-learn", "wittgenstein": "wittgenstein"}
_NOT_LEARNERS = ("sklearn.base", "sklearn.utils", "sklearn.exceptions")

# A job is given its rows, their features and its split, and its key has a digest of them. So the
# code that made them does not count, nor does the code that serves a saved model. `Dataset` and
# `Model` import both, and those imports are not followed. Any import by a learner, a scorer, a
# policy, a cost or a metric is, unless it leads to a file format.
_CARRIERS = ("datasets", "model", "runner")
_NOT_RUN_BY_A_JOB = (
    *("tables", "history", "features", "splits"),
    *("model.answers", "model.deciding", "model.profile", "model.reasons", "model.live"),
)

_parsing = threading.Lock()  # In Python 3.11, `ast.parse` can fail if another thread is in it.


@dataclass(frozen=True)
class _Module:
    identity: str  # A library's version, or the digest of some source.
    imports: tuple[str, ...] = ()


@cache
def code_digest(roots: frozenset[str]) -> str:
    identities = sorted({module.identity for module in modules_behind(roots).values()})
    return hashlib.sha256("\n".join(identities).encode()).hexdigest()


def modules_behind(roots: frozenset[str]) -> dict[str, _Module]:
    """The roots' packages are read module by module, and so is whatever is not installed."""
    packages = {PACKAGE} | {_top(name) for name in roots}
    found: dict[str, _Module | None] = {}
    waiting = list(roots)
    while waiting:
        if (name := waiting.pop()) not in found:
            module = found[name] = _module(name, _top(name) in packages)
            waiting.extend(module.imports if module else ())
    return {name: module for name, module in found.items() if module}


def _top(name: str) -> str:
    return name.partition(".")[0]


def _module(name: str, of_a_root: bool) -> _Module | None:
    """None for what is not a module, or does not count."""
    top = _top(name)
    if top in sys.stdlib_module_names:
        return None
    if name == PACKAGE:  # It imports its exports by name, on first use.
        return _Module(name, tuple(f"{PACKAGE}.{home}" for home in _HOMES.values()))
    if top in _LIBRARIES:
        return _Module(f"{top} {library_version(top)}")
    if not of_a_root and _is_installed(top):
        return _Module(_installed(top))
    path = source_file(name)
    if path is None:
        return None
    module = _parsed(name, path)
    # An installed package's compiled parts change with its version.
    has_version = top != PACKAGE and _is_installed(top)
    return _Module(module.identity + _installed(top), module.imports) if has_version else module


@cache  # For good: a process keeps the code that it imported, whatever becomes of the file.
def _parsed(name: str, path: Path) -> _Module:
    with _parsing:
        tree = ast.parse(path.read_bytes())
    imports = list(_imports(tree, name if path.stem == "__init__" else name.rpartition(".")[0]))
    if _top(name) == PACKAGE:
        imports = [imported for imported in imports if _counts(imported, importer=name)]
    code = f"{name} {ast.dump(_without_docstrings(tree))}"
    return _Module(hashlib.sha256(code.encode()).hexdigest(), tuple(imports))


def _counts(imported: str, importer: str) -> bool:
    """Whether what one of our modules imports can change a job's numbers."""
    if _top(imported) in _LIBRARIES:
        return imported != "sklearn" and not imported.startswith(_NOT_LEARNERS)
    only_carried = _is_within(importer, _CARRIERS) and _is_within(imported, _NOT_RUN_BY_A_JOB)
    reads_files = _is_within(imported, ("tables.formats",))
    return _top(imported) == PACKAGE and not only_carried and not reads_files


def _is_within(name: str, parts: tuple[str, ...]) -> bool:
    return f"{name}.".startswith(tuple(f"{PACKAGE}.{part}." for part in parts))


@cache
def _installed(top: str) -> str:
    """Its version and its source, since a user's own package changes with no change of version."""
    path, sha = source_file(top), hashlib.sha256()
    assert path is not None
    for file in sorted(path.parent.rglob("*.py")) if path.stem == "__init__" else [path]:
        sha.update(file.read_bytes())
    return f"{top} {library_version(top)} {sha.hexdigest()}"


def _is_installed(top: str) -> bool:
    path = source_file(top)
    return path is not None and not {"site-packages", "dist-packages"}.isdisjoint(path.parts)


def library_version(top: str) -> str:
    return " ".join(map(metadata.version, distributions(top)))


def distributions(top: str) -> list[str]:
    """The installed distributions that provide a top-level package."""
    return [_LIBRARIES[top]] if top in _LIBRARIES else sorted(set(_providers().get(top, [])))


_providers = cache(metadata.packages_distributions)


def source_file(name: str) -> Path | None:
    """By its path, since `find_spec` would import the module's parents."""
    top, *inner = name.split(".")
    try:
        spec = util.find_spec(top)
    except (ImportError, ValueError):
        return None
    if spec is None or not inner:
        return Path(spec.origin) if spec and spec.origin and spec.origin.endswith(".py") else None
    stems = [Path(folder, *inner) for folder in spec.submodule_search_locations or ()]
    files = (file for stem in stems for file in (stem / "__init__.py", stem.with_suffix(".py")))
    return next(filter(Path.is_file, files), None)


def _imports(tree: ast.AST, package: str) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            source = util.resolve_name("." * node.level + (node.module or ""), package)
            yield source
            yield from (f"{source}.{alias.name}" for alias in node.names)  # It may be a module.


def _without_docstrings(tree: ast.Module) -> ast.Module:
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
            node.body = node.body[1:] if ast.get_docstring(node) is not None else node.body
    return tree
