"""Rule lists and their votes."""

import numpy as np

from adacost_bench.model.sql import syntax
from adacost_bench.model.sql.columns import ScorerColumns
from adacost_bench.scorers.rules import AT_LEAST, AT_MOST, RuleList
from adacost_bench.scorers.votes import VoteShare, WeightedVote


def rule_list(rules: RuleList, columns: ScorerColumns) -> str:
    """A comparison with NULL is not true, just as a missing value passes no test."""
    branches = []
    for rule in range(len(rules)):
        tests = range(rules.first_test[rule], rules.first_test[rule + 1])
        condition = " AND ".join(_test(rules, test, columns) for test in tests)
        branches.append((condition or "1 = 1", syntax.number(rules.vote[rule])))
    return syntax.case(branches, syntax.number(rules.vote[-1]))


def vote(scorer: WeightedVote, lists: list[tuple[RuleList, float]], columns: ScorerColumns) -> str:
    votes = [(weight, rule_list(rules, columns)) for rules, weight in lists]
    signed = syntax.total([f"{syntax.number(weight)} * {own}" for weight, own in votes])
    if not isinstance(scorer, VoteShare):
        return f"COALESCE(NULLIF({signed}, 0), {syntax.number(scorer.tie)})"
    cast = syntax.total([f"{syntax.number(abs(weight))} * ABS({own})" for weight, own in votes])
    tied = syntax.number(0.5 + np.sign(scorer.tie) * np.finfo(float).eps)
    return f"COALESCE(NULLIF(0.5e0 + 0.5e0 * {signed} / {cast}, 0.5e0), {tied})"


def _test(rules: RuleList, test: int, columns: ScorerColumns) -> str:
    column, value = rules.column[test], rules.value[test]
    if columns.is_text(column):
        return columns.is_among(column, [int(value)])
    if np.isinf(value):
        return f"{columns.value(column)} IS NOT NULL"
    symbol = {AT_MOST: "<=", AT_LEAST: ">="}.get(rules.operator[test], "=")
    return f"{columns.value(column)} {symbol} {syntax.number(value)}"
