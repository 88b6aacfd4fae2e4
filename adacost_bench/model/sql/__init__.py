"""A model as one SELECT that gives `predict`'s answers in SQLite, DuckDB and PostgreSQL.

`inputs` reads the table's columns, `scores` translates the scorer, `formulas` the costs and
`decisions` the policy. Each puts its values in `steps`, which become the query's WITH clause.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from adacost_bench.model.answers import answer_names, free_name
from adacost_bench.model.model import Model
from adacost_bench.model.sql import syntax
from adacost_bench.model.sql.decisions import Decision
from adacost_bench.model.sql.formulas import Formulas
from adacost_bench.model.sql.inputs import Inputs
from adacost_bench.model.sql.scores import scores
from adacost_bench.model.sql.steps import ROW, ROWS, Steps
from adacost_bench.tables.schema import FeatureColumn, NumberColumn, TextColumn

DEFAULT_TABLE = "input_rows"


@dataclass(frozen=True)
class Query:
    text: str
    given_features: list[str]  # Those that it does not work out, but reads as columns of the table.
    decimal_commas: list[str]  # Columns in which the text 1.234 would be misread.


def to_sql(model: Model, table: str = DEFAULT_TABLE) -> str:
    return query_of(model, table).text


def query_of(model: Model, table: str = DEFAULT_TABLE) -> Query:
    """Each row's number, the table's own columns and the answers, in the table's order."""
    steps = Steps()
    given = _given_features(model)
    inputs = Inputs(model.schema, steps, given)
    formulas = Formulas(inputs, model.recipe.derive, _calendar(model))
    values = _answers(model, formulas)
    answers = {f"answer_{index}": sql for index, sql in enumerate(values.values())}
    own = [*model.schema.columns.names, *inputs.formula_columns]
    shown = {
        name: syntax.name(free_name(answer, own))
        for name, answer in zip(answers, values, strict=True)
    }
    result = syntax.select(
        [f"{ROWS}.*", *(f"model_answers.{name} AS {shown[name]}" for name in answers)],
        f"{ROWS} JOIN model_answers USING ({ROW})",
    )
    notes = map(syntax.comment, _notes(model, inputs))
    text = "\n".join(
        [*notes, with_clause(steps, answers, table), result, f"ORDER BY {ROWS}.{ROW}\n"]
    )
    return Query(syntax.finished(text), [column.name for column in given], inputs.decimal_commas)


def _answers(model: Model, formulas: Formulas) -> dict[str, str]:
    """The columns that `predict` adds."""
    names = answer_names(model.cost_model)
    scored = [
        formulas.steps.named("score", syntax.double(sql)) for sql in scores(model.scorer, formulas)
    ]
    answers = dict(zip(names, scored, strict=False))
    if model.policy is not None:
        index = Decision(model, scored, formulas).action(model.policy)
        actions = [(str(at), syntax.text(name)) for at, name in enumerate(model.cost_model.actions)]
        answers["flag"] = f"CAST({index} > 0 AS INTEGER)"
        answers["action"] = syntax.case(actions, of=index)
    return {name: answers[name] for name in names}


def with_clause(steps: Steps, answers: dict[str, str], table: str) -> str:
    source = ".".join(map(syntax.name, table.split(".")))
    numbered = syntax.select(
        [f"ROW_NUMBER() OVER () - 1 AS {ROW}", "given.*"], f"{source} AS given"
    )
    # MATERIALIZED numbers the rows once, and keeps an engine from working a value out at each use.
    common = ",\n".join(
        f"{name} AS MATERIALIZED (\n{syntax.indented([select])}\n)"
        for name, select in [(ROWS, numbered), *steps.selects(answers)]
    )
    return f"WITH {common}"


def _calendar(model: Model) -> tuple[str, ...]:
    """Beside a history, these come as columns along with its features."""
    return () if model.history else model.recipe.calendar


def _given_features(model: Model) -> list[FeatureColumn]:
    used, columns = model.scorer.used_features(), model.recipe.columns
    if used is not None and model.policy:
        used = {*used, *model.policy.columns}
    return [
        NumberColumn(name, unit="") if categories is None else TextColumn(name, categories)
        for name, categories in zip(columns.names, columns.categories, strict=True)
        if (used is None or name in used) and name not in _calendar(model)
    ]


def _notes(model: Model, inputs: Inputs) -> Iterator[str]:
    if origin := model.origin:
        yield f"{origin.algorithm}, trained on {origin.dataset} for {origin.target}."
    if model.policy is not None:
        yield model.cost_model.describe()
        yield model.policy.describe()
    for name in inputs.percentages:
        yield f"'{name}' was trained on percentages: give 12 for 12%."
    if names := inputs.decimal_commas:
        yield "These had decimal commas in training, but a bare 1.234 keeps its decimal point:"
        yield from names
    if given := _given_features(model):
        yield "This query does not compute these features. The table needs them as columns:"
        yield from (column.name for column in given)
