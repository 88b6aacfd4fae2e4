"""A query as a chain of SELECTs, in which a value is worked out once and then goes by a name."""

from adacost_bench.model.sql import syntax

ROWS = "model_rows"  # The user's table, with a number for each row.
ROW = "model_row"

MAX_NAME_BYTES = 48  # PostgreSQL cuts a name at 63.


class Steps:
    """Each value goes in the first step that comes after all the values that it reads."""

    def __init__(self) -> None:
        self.source = ROWS  # What the first step selects from.
        self._steps: list[dict[str, str]] = [{}]  # In each, from a name to its SQL.
        self._names: dict[str, str] = {}  # From SQL to its name.
        self._taken = {ROW}

    def column(self, name: str, *, qualified: bool = True) -> str:
        """A column of the table. Unqualified, SQLite would take an absent one for a text."""
        sql = f"{ROWS}.{syntax.name(name)}" if qualified else syntax.name(name)
        return self._add(0, f"{name} as given", sql)

    def named(self, hint: str, sql: str) -> str:
        """A name that later SQL can use in place of this SQL."""
        read = [index for index, step in enumerate(self._steps) if any(n in sql for n in step)]
        return self._add(max(read, default=-1) + 1, hint, sql)

    @property
    def in_sqlite(self) -> str:
        """A condition. SQLite is the one engine whose REAL is a double."""
        return self.named("in SQLite", f"CAST(0.1 AS REAL) = {syntax.double('0.1')}")

    def selects(self, answers: dict[str, str]) -> list[tuple[str, str]]:
        """Each step's name and its SELECT. The last one gives the answers."""
        steps = [*self._steps, answers]
        names = [f"model_step_{index + 1}" for index in range(len(self._steps))] + ["model_answers"]
        selects, earlier = [], list[str]()
        for index, (step, source) in enumerate(zip(steps, [self.source, *names], strict=False)):
            later = " ".join(sql for after in steps[index + 1 :] for sql in after.values())
            passed_on = [name for name in earlier if name in later]
            own = [f"{sql} AS {name}" for name, sql in step.items()]
            selects.append(syntax.select([", ".join([ROW, *passed_on]), *own], source))
            earlier = [*passed_on, *step]
        return list(zip(names, selects, strict=True))

    def _add(self, step: int, hint: str, sql: str) -> str:
        if sql not in self._names:
            name = hint.encode()[:MAX_NAME_BYTES].decode(errors="ignore")
            if name.lower() in self._taken:
                name += f" {len(self._names)}"
            self._taken.add(name.lower())
            self._names[sql] = syntax.name(name)
            if step == len(self._steps):
                self._steps.append({})
            self._steps[step][self._names[sql]] = sql
        return self._names[sql]
