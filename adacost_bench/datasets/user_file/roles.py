"""Which of a file's columns is the target, the date, a cost, an id or a feature."""

import logging
from collections.abc import Sequence

from adacost_bench.base.errors import Hint, InputError
from adacost_bench.datasets.user_file.keys import FileKeys
from adacost_bench.formulas.formula import columns_of
from adacost_bench.tables.cells import TableFile
from adacost_bench.tables.chunk import LostValue
from adacost_bench.tables.inference import Kind
from adacost_bench.tables.text import quoted, tidy

logger = logging.getLogger(__name__)

# The keys that may name the same column.
_COMPATIBLE = (
    {"amount", "cost", "numeric"},
    {"weight", "numeric"},
    {"target", "categorical"},
    {"group", "history", "categorical"},
)


def target_of(keys: FileKeys, table: TableFile) -> str:
    """The target's name in the file's own spelling."""
    if target := keys.target or table.declared.target:
        return table.names[table.find(target, "target")]
    raise InputError(
        "No target is named. Only ARFF and KEEL files name their own.",
        Hint("Set {target} to the column to predict. The columns are {}.", quoted(table.names, 25)),
        table.path.name,
    )


class ColumnRoles:
    """The config's column names in the file's own spelling, checked against one another."""

    def __init__(
        self,
        keys: FileKeys,
        table: TableFile,
        cost_texts: Sequence[str] = (),
        needs_amount: bool = False,
    ) -> None:
        self._table, self._derived = table, keys.derive
        self._key_of: dict[str, str] = {}
        self.target = self._claim(target_of(keys, table), "target")
        self.date = keys.date and self._claim(keys.date, "date")
        self.time = keys.time_of_day and self._claim(keys.time_of_day, "time_of_day")
        amount = None if keys.amount in keys.derive else keys.amount
        self.amount = amount and self._claim(amount, "amount")
        self.weight = keys.weight and self._claim(keys.weight, "weight")
        self.group = keys.group and self._claim(keys.group, "group")
        # These three map the config's spelling to the file's.
        self.entities = {asked: self._claim(asked, "history") for asked in self._own(keys.entities)}
        history = keys.history
        self.measures = self._evidence(history.measure if history else (), "measure")
        self.costs = {self.amount: self.amount} if self.amount else {}
        self.read_by_costs = set(self.costs) if needs_amount else set()
        not_features = set(self._key_of)
        for text in self._own(cost_texts):
            needed = columns_of(text, lambda name: bool(table.matches(name)), table.names)
            for asked in self._own(needed):
                self.costs[asked] = self._claim(asked, "cost")
                self.read_by_costs.add(self.costs[asked])
            if table.matches(text):
                not_features.add(self.costs[text])
        not_features.discard(self.amount)
        self._categorical = [self._claim(name, "categorical") for name in keys.categorical]
        self._numeric = [self._claim(name, "numeric") for name in keys.numeric]
        categories = self._evidence(history.categories if history else (), "categories")
        counted = self._evidence(history.distinct if history else (), "distinct")
        joined = self._evidence(keys.related_keys, "key")
        self.entities |= categories | counted | joined
        # A key is an id, unless the config says that it is a feature too.
        said = {*self._categorical, *self._numeric, *categories.values(), self.amount}
        not_features.update(set(joined.values()) - said)
        self.keep_case = [table.names[table.find(name, "keep_case")] for name in keys.keep_case]
        self.keep_case += table.declared.keep_case
        not_features.update(name for name in table.declared.unused if name not in self._key_of)
        # A name that several columns share drops them all.
        dropped = {
            at
            for name in self._own(keys.drop)
            for at in table.matches(name) or [table.find(name, "drop")]
        }
        self.features = [
            name
            for at, name in enumerate(table.names)
            if at not in dropped and name not in not_features and not self._is_unnamed(at)
        ]

    def kinds(self, regression: bool) -> dict[str, Kind]:
        """How to read each column that is needed."""
        declared = self._table.declared
        given = dict.fromkeys(declared.numeric, Kind.NUMBER)
        given |= dict.fromkeys(
            [*declared.categories, *declared.text, *self._categorical], Kind.TEXT
        )
        given |= dict.fromkeys(self._numeric, Kind.NUMBER)
        kinds = {name: given.get(name, Kind.GUESS) for name in self.features}
        kinds |= {name: Kind.NUMBER for name in (*self.costs.values(), self.weight) if name}
        ids = (*self.entities.values(), self.group)
        kinds |= {name: Kind.ID for name in ids if name and name not in kinds}
        kinds |= {self.time: Kind.TIME} if self.time else {}
        kinds[self.target] = Kind.NUMBER if regression else Kind.TEXT
        return kinds | ({self.date: Kind.ROW_DATE} if self.date else {})

    def _own(self, names: Sequence[str]) -> list[str]:
        """Without those that are derived, and so are not in the file."""
        return [name for name in names if name not in self._derived]

    def _evidence(self, names: Sequence[str], key: str) -> dict[str, str]:
        """Columns that features are made from. They keep any other role."""
        table = self._table
        found = {asked: table.names[table.find(asked, key)] for asked in self._own(names)}
        if self.target in found.values():
            raise InputError(
                f"`{key}` names the target, '{self.target}', which a new row does not have.",
                "Remove it. With `label_delay`, the history has each id's rate of positives.",
                self._table.path.name,
            )
        return found

    def _is_unnamed(self, index: int) -> bool:
        name, cell = self._table.names[index], self._table.header[index]
        if tidy(cell) or name in self._key_of:
            return False
        note = f"{self._table.path.name}: {name} has no name, and is left out."
        if isinstance(cell, LostValue):
            logger.warning("%s %s %s", note, cell.problem, cell.fix)
        else:
            logger.info("%s", note)
        return True

    def _claim(self, given: str, key: str) -> str:
        name = self._table.names[self._table.find(given, key)]
        holder = self._key_of.setdefault(name, key)
        if holder != key and not any({holder, key} <= keys for keys in _COMPATIBLE):
            problem = Hint(
                "{} and {} both name the column '{}'.", *map(Hint.key, (holder, key)), name
            )
            raise InputError(problem, "Remove it from one of them.", self._table.path.name)
        return name
