"""The table's columns as `predict` reads them, whatever their types in the database.

Every column goes by its text, which is the one conversion that all types have in all engines.
"""

import re
import string
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from adacost_bench.model.sql import dates, syntax
from adacost_bench.model.sql.steps import ROW, ROWS, Steps
from adacost_bench.tables.features import OTHER, Columns
from adacost_bench.tables.options import ReadOptions
from adacost_bench.tables.schema import (
    SHOWN_AS_PERCENT,
    DateColumn,
    FeatureColumn,
    NumberColumn,
    Schema,
    TextColumn,
)
from adacost_bench.tables.spellings import TRUTH_PAIRS, code_key, truth
from adacost_bench.tables.text import fold, missing_words, tidy

_ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
_PLAIN_NUMBER = re.compile(r"-?\d+(\.\d+)?", re.ASCII)
_SPACES = {"\t": " ", "\u00a0": " ", "\u202f": " "}
_NUMBER_SIGNS = {" ": "", "'": "", "\u2019": "", "\u2212": "-", "\u2013": "-", "(": "-", ")": ""}


class Inputs:
    """Gives the name under which later steps find each column, once it has been read."""

    def __init__(self, schema: Schema, steps: Steps, given: Sequence[FeatureColumn] = ()) -> None:
        """`given` are features that the model works out, and the table must have as columns."""
        self.steps = steps
        self._features = {column.name: column for column in (*schema.features, *given)}
        self.formula_columns = {
            column.name: column for column in (*given, *schema.inputs, *schema.costs)
        }
        options = ReadOptions.model_validate(schema.reading)
        self._missing = options.missing
        self._date = schema.date and replace(schema.date, time_column=options.time_of_day)
        columns = (*schema.features, *self.formula_columns.values())
        numbers = [column for column in columns if isinstance(column, NumberColumn)]
        marks = {column.decimal for column in numbers if column.decimal}
        self._usual_mark = marks.pop() if len(marks) == 1 else "."
        self._read: dict[NumberColumn | TextColumn, str] = {}

    @property
    def percentages(self) -> list[str]:
        """The columns read so far that had a % sign in training."""
        return list(dict.fromkeys(column.name for column in self._numbers if column.unit == "%"))

    @property
    def decimal_commas(self) -> list[str]:
        return list(dict.fromkeys(c.name for c in self._numbers if c.decimal == ","))

    @property
    def _numbers(self) -> list[NumberColumn]:
        return [column for column in self._read if isinstance(column, NumberColumn)]

    @property
    def row_date(self) -> str | None:
        return self.date(self._date).shown if self._date else None

    def feature(self, name: str) -> str:
        return self._value(self._features[name])

    def formula_column(self, name: str) -> str:
        column = self.formula_columns.get(name, NumberColumn(name, unit=""))
        return self.date(column).shown if isinstance(column, DateColumn) else self._value(column)

    def weight(self, column: NumberColumn) -> str:
        """A natural join keeps the table's own column of that name, or adds one of ones."""
        ones = f"SELECT {ROW}, 1e0 AS {syntax.name(column.name)} FROM {ROWS}"
        self.steps.source = f"{ROWS} NATURAL LEFT JOIN ({ones}) AS model_ones"
        return self._number(column, self.steps.column(column.name, qualified=False))

    def date(self, column: DateColumn) -> dates.Moment:
        text = self._text(column.name, self.steps.column(column.name))
        apart = column.time_column
        time = apart and self._text(apart, self.steps.column(apart))
        return dates.read(column, text, time, self.steps)

    def _value(self, column: NumberColumn | TextColumn) -> str:
        if column not in self._read:
            given = self.steps.column(column.name)
            if isinstance(column, TextColumn):
                self._read[column] = self._category(column, given)
            else:
                self._read[column] = self._number(column, given)
        return self._read[column]

    def _text(self, name: str, given: str) -> str:
        spaced = syntax.replaced(f"CAST({given} AS VARCHAR)", _SPACES.items())
        return self.steps.named(f"{name} as text", f"TRIM({spaced})")

    def _number(self, column: NumberColumn, given: str) -> str:
        text = self._text(column.name, given)
        digits = self._digits(column, text)
        gaps = {*missing_words(self._missing, among_numbers=True), "nan"}
        branches = [(f"LOWER({text}) IN {syntax.texts(sorted(gaps))}", "NULL")]
        if column.fractions or column.unit is None:
            said = self.steps.named(f"{column.name} as truth", truth_of(text))
            branches.append((f"{said} IS NOT NULL", said))
        # The text of a 32-bit float is its shortest, 0.4 and not 0.4000000060, as in `predict`.
        # SQLite has no such floats, and its text drops a double's last digits.
        # PostgreSQL would refuse this branch for a boolean column, even unreached.
        if not getattr(column, "binary", False):
            branches.append((f"{self.steps.in_sqlite} AND {digits} = {text}", syntax.double(given)))
        value = syntax.case(branches, syntax.double(digits))
        for gap in sorted(filter(_PLAIN_NUMBER.fullmatch, gaps)):
            value = f"NULLIF({value}, {syntax.number(float(gap))})"
        return self.steps.named(column.name, value)

    def _digits(self, column: NumberColumn, text: str) -> str:
        """Such as -1234.50, from the text ($1,234.50) or 1.234,50 €-."""
        signs = dict(_NUMBER_SIGNS)
        if column.unit and column.unit != SHOWN_AS_PERCENT:
            signs[column.unit] = ""
        is_plain = f"LTRIM({text}, '0123456789.') = ''"
        bare = syntax.case([(is_plain, text)], syntax.replaced(text, signs.items()))
        bare = self.steps.named(f"{column.name} without signs", bare)

        def like(pattern: str) -> str:
            return f"{bare} LIKE '{pattern}'"

        unsigned = f"RTRIM({bare}, '-')"
        if (column.decimal or self._usual_mark) == ",":
            # A plain 1.234 may be the text of a numeric column, so it keeps its point.
            grouped = f"{like('%.%.%')} OR {bare} <> {text} AND {unsigned} LIKE '%.___'"
            comma_is_decimal = f"{like('%,%')} AND NOT {like('%,%.%')} OR {grouped}"
        else:
            comma_is_decimal = (
                f"{like('%,%')} AND NOT {like('%,%.%')} AND {unsigned} NOT LIKE '%,___'"
            )
        pointed = syntax.case(
            [(comma_is_decimal, syntax.replaced(unsigned, [(".", ""), (",", ".")]))],
            syntax.replaced(unsigned, [(",", "")]),
        )
        minus = syntax.case([(like("%-"), "'-'")], "''")
        return self.steps.named(f"{column.name} as digits", f"{minus} || {pointed}")

    def _category(self, column: TextColumn, given: str) -> str:
        """Training's spelling, NULL for a gap, and an unseen text as it is."""
        # Runs of up to 16 spaces become one. Training's own longer runs are among its variants.
        text = syntax.replaced(self._text(column.name, given), [("  ", " ")] * 4)
        text = self.steps.named(f"{column.name} tidied", text)
        gaps = missing_words(self._missing, among_numbers=False)

        value = text
        if codes := _codes(column):
            value = _looked_up(_without_zeros(text), codes, value)
        value = _looked_up(text if column.keep_case else f"LOWER({text})", _forms(column), value)
        branches = [(f"LOWER({text}) IN {syntax.texts(sorted(gaps))}", "NULL")]
        if column.categories:
            branches.insert(0, (f"{text} IN {syntax.texts(column.categories)}", text))
        value = syntax.case(branches, value)

        variants: dict[str, str | None] = {}
        for variant in getattr(column, "variants", ()):
            code = column.spellings.code(variant)
            is_gap = fold(variant) in gaps and tidy(variant) not in column.spellings
            if is_gap or code is not None:
                variants[variant.strip(" ")] = None if is_gap else column.categories[code or 0]
        value = _looked_up(f"TRIM(CAST({given} AS VARCHAR))", variants, value)
        return self.steps.named(column.name, value)


@dataclass
class ScorerColumns:
    """The columns of one scorer, which knows them by position and their categories by code."""

    feature: Callable[[str], str]  # From a feature's name to its SQL.
    columns: Columns

    def value(self, column: int) -> str:
        return self.feature(self.columns.names[column])

    def is_text(self, column: int) -> bool:
        return self.columns.categories[column] is not None

    def is_among(self, column: int, codes: Iterable[int]) -> str:
        """A condition that a missing value does not meet."""
        known: Sequence[str] = self.columns.categories[column] or ()
        chosen = dict.fromkeys(known[code] for code in codes)
        value = self.value(column)
        if OTHER in chosen:  # It stands for every text that is not one of the others.
            rest = [category for category in known if category not in chosen]
            return f"{value} NOT IN {syntax.texts(rest)}" if rest else f"{value} IS NOT NULL"
        if len(chosen) == 1:
            return f"{value} = {syntax.text(*chosen)}"
        return f"{value} IN {syntax.texts(chosen)}"


def truth_of(text: str) -> str:
    """1 or 0 for a text such as "yes" or "0", and NULL for any other."""
    words = zip(zip(*TRUTH_PAIRS, strict=True), "10", strict=True)
    return syntax.case(
        [
            (f"LOWER({text}) IN {syntax.texts([*same, f'{digit}.0'])}", digit)
            for same, digit in words
        ]
    )


def comparison_key(text: str, known: Sequence[str]) -> str:
    """The same for two texts that a formula takes as equal: `code_key`, as near as SQL comes."""
    is_code = f"LTRIM({text}, '0123456789.') = ''"
    key = syntax.case([(is_code, _without_zeros(text))], f"LOWER({text})")
    return _looked_up(text, {name: _key(name) for name in known if not name.isascii()}, key)


def comparison_keys(text: str) -> list[str]:
    """What `comparison_key` may give for a text that is equal to this one."""
    return list(map(syntax.text, sorted({_key(text), *_lowered(tidy(text))})))


def _key(text: str) -> str:
    key = code_key(text)
    return key.lstrip("0") if _PLAIN_NUMBER.fullmatch(key) else key


def _lowered(text: str) -> list[str]:
    """What LOWER may make of a text's usual cases. In SQLite it changes only the letters A to Z."""
    cases = text, text.lower(), text.upper(), text.title(), text.capitalize()
    return [low for case in cases for low in (case.lower(), case.translate(_ASCII_LOWER))]


def _looked_up(key: str, meanings: dict[str, str] | dict[str, str | None], otherwise: str) -> str:
    branches = [
        (syntax.text(form), "NULL" if meaning is None else syntax.text(meaning))
        for form, meaning in sorted(meanings.items())
    ]
    return syntax.case(branches, otherwise, of=key)


def _forms(column: TextColumn) -> dict[str, str]:
    """From what a database may hold, in lower case if case does not count, to the category."""
    forms = [*column.categories, *(unicodedata.normalize("NFD", c) for c in column.categories)]
    if any(truth(category) is not None for category in column.categories):
        forms += [word for pair in TRUTH_PAIRS for word in pair] + ["1.0", "0.0"]
    if not column.keep_case:
        twins = Counter(map(fold, column.categories))  # Only their case tells these apart.
        forms = [low for form in forms if twins[fold(form)] < 2 for low in _lowered(form)]
    codes = {form: column.spellings.code(form) for form in set(forms)}
    return {form: column.categories[code] for form, code in codes.items() if code is not None}


def _codes(column: TextColumn) -> dict[str, str]:
    """The categories that are numbers, by what `_without_zeros` leaves of them."""
    keys = filter(_PLAIN_NUMBER.fullmatch, map(code_key, column.categories))
    codes = {key: column.spellings.code(f"{key}{'0' if '.' in key else '.0'}") for key in keys}
    return {key.lstrip("0"): column.categories[c] for key, c in codes.items() if c is not None}


def _without_zeros(text: str) -> str:
    """7, from 007 and from a decimal column's 7.00."""
    is_decimal = f"{text} LIKE '%_._%' AND {text} NOT LIKE '%.%.%'"
    shortened = syntax.case([(is_decimal, f"RTRIM(RTRIM({text}, '0'), '.')")], text)
    return f"LTRIM({shortened}, '0')"
