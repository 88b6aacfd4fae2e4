"""Values and comments as YAML text."""

import re
import textwrap
from collections.abc import Sequence

import numpy as np
import yaml

_YAML_WORDS = {"null", "true", "false", "yes", "no", "on", "off", "y", "n"}


def rounded(number: float) -> str:
    """To one significant digit, as befits a guess."""
    return np.format_float_positional(number, precision=1, fractional=False, trim="-")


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
    return yaml.safe_dump(value, default_style='"', allow_unicode=True, width=10**9).rstrip("\n")


def printable(text: str) -> str:
    """For a comment, in which YAML allows no other characters."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def comment(text: str) -> list[str]:
    return textwrap.wrap(printable(text), 100, initial_indent="# ", subsequent_indent="# ")
