"""A model as one SELECT that gives `predict`'s answers in SQLite and DuckDB.

`inputs` reads the table's columns, `scores` translates the scorer, and `costs` and `decisions` turn
its score into a flag.
"""

from collections.abc import Iterator

from adacost_bench.costs.outcomes import OUTCOMES
from adacost_bench.model.answers import free_name
from adacost_bench.model.model import Model
from adacost_bench.model.reading import schema_for_answers
from adacost_bench.model.sql import syntax
from adacost_bench.model.sql.costs import cost
from adacost_bench.model.sql.decisions import flag
from adacost_bench.model.sql.inputs import Inputs, with_default_weight
from adacost_bench.model.sql.scores import score
from adacost_bench.tables.schema import SHOWN_AS_PERCENT, NumberColumn

DEFAULT_TABLE = "input_rows"

_ROW = "model_row"
_ROWS, _INPUTS, _SCORES = "model_rows", "model_inputs", "model_scores"


def to_sql(model: Model, table: str = DEFAULT_TABLE) -> str:
    """Each row's number, the table's own columns and the answers, in the table's order."""
    inputs, policy = Inputs(model.schema, _ROWS, reserved=[_ROW]), model.policy
    scored = {"score": score(model.scorer, inputs)}
    answers, rows = {"prediction": "score"}, _ROWS
    if policy is not None:
        costs = model.cost_model.expressions()
        scored |= {outcome: cost(costs.get(outcome, 0.0), inputs) for outcome in OUTCOMES}
        needed = schema_for_answers(model)
        if needed.date:
            scored["row_date"] = inputs.date(needed.date.name)
        if needed.weight:
            scored["row_weight"] = inputs.weight(needed.weight.name)
            rows = with_default_weight(_ROWS, _ROW, needed.weight.name)
        decision = flag(policy, model.scorer.gives_probabilities, _ROW, bool(needed.weight))
        answers = {"score": "score", "flag": decision}
    source = ".".join(map(syntax.name, table.split(".")))
    steps = {
        _ROWS: _select([f"ROW_NUMBER() OVER () - 1 AS {_ROW}", "given.*"], f"{source} AS given"),
        _INPUTS: _select([_ROW, *inputs.selected], rows),
        _SCORES: _select([_ROW, *(f"{sql} AS {name}" for name, sql in scored.items())], _INPUTS),
        "model_answers": _select(
            [_ROW, *(f"{it} AS {name}" for name, it in answers.items())], _SCORES
        ),
    }
    # MATERIALIZED numbers the rows once, and keeps SQLite from reading a column anew in each rule.
    common = (
        f"{name} AS MATERIALIZED (\n{syntax.indented([sql])}\n)" for name, sql in steps.items()
    )
    own = [column.name for column in (*model.schema.features, *model.schema.costs)]
    last = _select(
        [f"{_ROWS}.*", *(f"model_answers.{name} AS {free_name(name, own)}" for name in answers)],
        f"{_ROWS} JOIN model_answers USING ({_ROW})",
    )
    notes = map(syntax.comment, _notes(model, inputs))
    lines = [*notes, "WITH " + ",\n".join(common), last, f"ORDER BY {_ROWS}.{_ROW}\n"]
    return syntax.finished("\n".join(lines))


def history_columns(model: Model) -> list[str]:
    """The history features that the query reads as columns of the table."""
    used = model.scorer.used_features()
    names = model.history.names if model.history else ()
    return [name for name in names if used is None or name in used]


def formatted_columns(model: Model) -> list[str]:
    """The query's columns that had a decimal comma or a unit in training, which SQL misreads."""
    schema = schema_for_answers(model)
    features = (column for column in schema.features if column.name not in model.unused_features)
    numbers = (column for column in (*features, *schema.costs) if isinstance(column, NumberColumn))
    plain_units = None, "", SHOWN_AS_PERCENT
    formatted = (it.name for it in numbers if it.decimal == "," or it.unit not in plain_units)
    return list(dict.fromkeys(formatted))


def _select(columns: list[str], source: str) -> str:
    return f"SELECT\n{syntax.indented(columns, ',')}\nFROM {source}"


def _notes(model: Model, inputs: Inputs) -> Iterator[str]:
    if origin := model.origin:
        yield f"{origin.algorithm}, trained on {origin.dataset} for {origin.target}."
    if model.policy is not None:
        yield model.cost_model.describe()
        yield model.policy.describe()
    for column in model.schema.features:
        if column.name in inputs.names and isinstance(column, NumberColumn) and column.unit == "%":
            yield f"'{column.name}' was trained on percentages: give 12 for 12%."
    if names := formatted_columns(model):
        yield "These columns must hold plain numbers, with no decimal comma, currency or % sign:"
        yield from names
    if names := history_columns(model):
        yield "This query does not compute history features. The table needs them as columns:"
        yield from names
