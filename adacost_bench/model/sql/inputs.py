"""The table's columns as the model reads them: numbers, and texts in training's spelling."""

import string
from collections import Counter
from collections.abc import Collection

from adacost_bench.model.sql import syntax
from adacost_bench.tables.options import ReadOptions
from adacost_bench.tables.schema import Schema, TextColumn
from adacost_bench.tables.spellings import code_key, truth
from adacost_bench.tables.text import fold, missing_words

_TRUTH_WORDS = ("true", "false", "yes", "no", "y", "n", "t", "f", "1", "0", "1.0", "0.0")
_ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)


class Inputs:
    """Hands out a name for each column that is asked for, and collects how each is read."""

    def __init__(self, schema: Schema, source: str, reserved: Collection[str]) -> None:
        self._texts = {it.name: it for it in schema.features if isinstance(it, TextColumn)}
        self._missing = ReadOptions.model_validate(schema.reading).missing
        self._source, self._taken = source, set(reserved)
        self._aliases: dict[str, str] = {}  # By the expression that each stands for.
        self.names: set[str] = set()

    @property
    def selected(self) -> list[str]:
        return [f"{expression} AS {alias}" for expression, alias in self._aliases.items()]

    def feature(self, name: str) -> str:
        return self._text(self._texts[name]) if name in self._texts else self.number(name)

    def number(self, name: str) -> str:
        return self._alias(name, self._as_number(self._column(name)))

    def weight(self, name: str) -> str:
        """Without the table's name, since `with_default_weight` may be the one to supply it."""
        return self._alias(name, self._as_number(syntax.name(name)))

    def date(self, name: str) -> str:
        """As text that starts with the year, month and day. NULL for any other form."""
        value = _trimmed(self._column(name))
        return self._alias(name, syntax.case([(f"{value} LIKE '____-__-__%'", value)]))

    def _as_number(self, column: str) -> str:
        gaps = {*missing_words(self._missing, among_numbers=True), "nan"}
        gaps |= {f"{gap}.0" for gap in gaps if gap.lstrip("-").isdigit()}
        # SQLite would read a blank text as 0, and DuckDB takes NaN for the greatest number.
        is_known = f"LOWER({_trimmed(column)}) NOT IN {syntax.texts(sorted(gaps))}"
        return syntax.case([(is_known, f"CAST({column} AS DOUBLE PRECISION)")])

    def _text(self, column: TextColumn) -> str:
        value = _trimmed(self._column(column.name))
        gaps = missing_words(self._missing, among_numbers=False)
        others = _other_spellings(column)
        respelt = syntax.case(
            [(syntax.text(key), syntax.text(known)) for key, known in sorted(others.items())],
            value,
            of=value if column.keep_case else f"LOWER({value})",
        )
        branches = [(f"LOWER({value}) IN {syntax.texts(sorted(gaps))}", "NULL")]
        if column.categories:
            branches.insert(0, (f"{value} IN {syntax.texts(column.categories)}", value))
        return self._alias(column.name, syntax.case(branches, respelt))

    def _column(self, name: str) -> str:
        # Without the table's name, SQLite would take an absent column for a text.
        return f"{self._source}.{syntax.name(name)}"

    def _alias(self, name: str, expression: str) -> str:
        if expression not in self._aliases:
            self.names.add(name)
            while name.lower() in self._taken:
                name += "_"
            self._taken.add(name.lower())
            self._aliases[expression] = syntax.name(name)
        return self._aliases[expression]


def with_default_weight(source: str, row: str, name: str) -> str:
    """A natural join keeps the table's own column of that name, and adds one of ones if none."""
    ones = f"SELECT {row}, 1e0 AS {syntax.name(name)} FROM {source}"
    return f"{source} NATURAL LEFT JOIN ({ones}) AS model_ones"


def _trimmed(column: str) -> str:
    return f"TRIM(CAST({column} AS VARCHAR))"


def _other_spellings(column: TextColumn) -> dict[str, str]:
    """From what a database may hold, in lower case if case does not count, to the category."""
    categories = column.categories
    forms = [form for known in categories for form in (known, code_key(known))]
    forms += [f"{form}.0" for form in forms if form.lstrip("-").isdigit()]
    forms += _TRUTH_WORDS if any(truth(known) is not None for known in categories) else ()
    if not column.keep_case:
        twins = Counter(map(fold, categories))  # Only their case tells these apart.
        cases = str, str.lower, str.upper, str.title, str.capitalize
        forms = [change(form) for form in forms if twins[fold(form)] < 2 for change in cases]
        # SQLite's LOWER changes only the letters A to Z.
        forms = [low for form in forms for low in (form.lower(), form.translate(_ASCII_LOWER))]
    codes = {form: column.spellings.code(form) for form in set(forms)}
    return {form: categories[code] for form, code in codes.items() if code is not None}
