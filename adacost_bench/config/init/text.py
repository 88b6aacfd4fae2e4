"""Values and comments as YAML text."""

import re
import textwrap
from collections.abc import Sequence

import numpy as np
import yaml

from adacost_bench.formulas.formula import quote
from adacost_bench.formulas.parser import NAME

_YAML_WORDS = {"null", "true", "false", "yes", "no", "on", "off", "y", "n"}


def rounded(number: float, digits: int = 1) -> str:
    """To few significant digits, as befits a guess."""
    return np.format_float_positional(number, precision=digits, fractional=False, trim="-")


def to_yaml(value: str | int | Sequence[str], as_list: bool = False) -> str:
    """A value on one line. Text is quoted unless every version of YAML reads it as text."""
    if isinstance(value, int):
        return str(value).lower()
    if not isinstance(value, str):
        items = ", ".join(map(to_yaml, value))
        return f"[{items}]" if as_list or len(value) != 1 else items
    if re.fullmatch(r"[1-9]\d*d", value):  # A number of days.
        return str(value)
    if re.fullmatch(r"(\.\./)*[A-Za-z_][\w./-]*", value) and value.lower() not in _YAML_WORDS:
        return value
    if re.fullmatch(r"[A-Za-z_]\w*[ (][\w ()<>=/.+*-]*[\w)]", value):  # As most formulas are.
        return value
    return yaml.safe_dump(value, default_style='"', allow_unicode=True, width=10**9).rstrip("\n")


def printable(text: str) -> str:
    """For a comment, in which YAML allows no other characters."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def comment(text: str) -> list[str]:
    return textwrap.wrap(printable(text), 100, initial_indent="# ", subsequent_indent="# ")


def spelt(name: str) -> str:
    """A column as a formula names it."""
    return name if re.fullmatch(NAME, name) and name != "not" else quote(name)
