"""The docstrings' examples run, and the manual's commands, configs and imports are the product's.

The tutorial's commands, and the pages on boosters and on your own method, are run in full by
tests of their own.
"""

import ast
import doctest
import re
import shlex
from importlib import import_module
from pathlib import Path

import click
import pytest
import yaml

import adacost_bench
from adacost_bench import InputError, cli, config

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
WITH_EXAMPLES = [
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    for path in sorted(ROOT.glob("adacost_bench/**/*.py"))
    if ">>> " in path.read_text("utf-8")
]
NEEDS_THE_READERS_OWN = "cannot be imported|No file matches|There is no algorithm 'root-cost'"

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize("module", WITH_EXAMPLES)
def test_the_docstrings_examples(module, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = doctest.testmod(import_module(module), optionflags=doctest.NORMALIZE_WHITESPACE)
    assert result.attempted
    assert not result.failed


def test_every_public_class_has_an_example():
    public = (getattr(adacost_bench, name) for name in adacost_bench.__all__)
    classes = [
        kind for kind in public if isinstance(kind, type) and not issubclass(kind, Exception)
    ]
    assert [kind.__name__ for kind in classes if ">>> " not in kind.__doc__] == []


@each_page
def test_commands_have_these_flags(page):
    targets = re.findall(r"^([\w-]+):", (ROOT / "Makefile").read_text(), re.MULTILINE)
    for line in "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines():
        match shlex.split(line, comments=True):
            case ["adacost-bench", name, *words]:
                group = click.Context(cli.main)
                command = cli.main.get_command(group, name)
                assert command, line
                command.make_context(name, words, group)
            case ["make", target]:
                assert target in targets
            case ["python", script, *_] if script.endswith(".py"):
                assert (ROOT / script).exists()


@each_page
def test_configs_are_read(page, tmp_path):
    """A part of a config is filled up to a whole one. No data is read."""
    filling = {"datasets": "crx", "cost": {"model": "ratio", "ratio": 5}, "algorithms": "adaboost"}
    for text in blocks(page, "yaml"):
        given = yaml.load(text, yaml.BaseLoader)
        if isinstance(given, dict) and given.keys() & {*filling, "split", "budget", "metrics"}:
            lacking = {key: value for key, value in filling.items() if key not in given}
            (tmp_path / "c.yaml").write_text(text + (yaml.safe_dump(lacking) if lacking else ""))
            try:
                config.load(tmp_path / "c.yaml")
            except InputError as error:
                if not re.search(NEEDS_THE_READERS_OWN, error.problem):
                    raise


@each_page
def test_what_python_examples_import_exists(page):
    for node in ast.walk(ast.parse("\n".join(blocks(page, "python")))):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("adacost_bench"):
            exec(ast.unparse(node), {})
