"""RIPPER itself: build a rule list, then optimise it twice.

All rules predict the positive class, so a list's errors depend only on the rows that any rule
covers. Description lengths are therefore worked out from the few rows that a change affects.
"""

import numpy as np

from adacost_bench.base.compiled import kernel
from adacost_bench.learners.ripper.grow import grow, prune
from adacost_bench.learners.ripper.histograms import histogram, narrowed
from adacost_bench.learners.ripper.length import exception_bits, rule_bits
from adacost_bench.learners.ripper.rowsets import (
    ONE,
    WORD,
    Rows,
    Sample,
    Weights,
    borrowed,
    both,
    lowest,
    minus,
    plus,
    random_third,
    weigh,
    without,
)
from adacost_bench.learners.ripper.table import BinnedTable, Rule, covered
from adacost_bench.scorers.rules import Ints

MAX_SURPLUS_BITS = 64


@kernel
def induce(table: BinnedTable, sample: Sample, optimisations: int) -> tuple[list[Rule], Ints]:
    """The rules, and for each bit the first rule that covers it (or how many rules there are)."""
    table, sample = borrowed(table), borrowed(sample)
    rules = [np.empty((0, 3), np.int64) for _ in range(0)]
    build(table, sample, rules, table.rows)
    for _ in range(optimisations):
        build(table, sample, rules, revise(table, sample, rules))
        rules = simplify(table, sample, rules)
    return rules, _first_matches(table, rules)


@kernel
def build(table: BinnedTable, sample: Sample, rules: list[Rule], left: Rows) -> None:
    """Add rules for the rows that are `left` uncovered, for as long as that pays."""
    total, left_cells = weigh(sample, table.rows), histogram(table, sample, left)
    cover = minus(total, weigh(sample, left))
    theory = 0.0  # Of the rules added here: the earlier ones add the same to every length.
    shortest = exception_bits(cover, total)
    while cover[0] < total[0]:
        held_out = random_third(sample, left)
        rule = _grow_from_nothing(table, sample, left, left_cells, held_out)
        rule = prune(table, sample, rule, held_out, np.bool_(False))
        if not len(rule):
            return
        caught = covered(table, rule, left)
        gained = weigh(sample, caught)
        cover = plus(cover, gained)
        theory += rule_bits(len(rule), table.possible_tests)
        length = theory + exception_bits(cover, total)
        if length > shortest + MAX_SURPLUS_BITS or gained[0] <= gained[1]:
            return
        rules.append(rule)
        shortest = min(shortest, length)
        rest = without(left, caught)
        left, left_cells = rest, narrowed(table, sample, left_cells, left, rest)


@kernel
def revise(table: BinnedTable, sample: Sample, rules: list[Rule]) -> Rows:
    """Let a replacement and a revision challenge each rule. Returns the rows left uncovered."""
    after = [table.rows]  # Last rule first: the rows that no later rule covers.
    for rule in rules[::-1]:
        after.append(without(after[-1], covered(table, rule, after[-1])))
    left = table.rows
    total, left_cells = weigh(sample, left), histogram(table, sample, left)
    cover = minus(total, weigh(sample, after[-1]))
    for index in range(len(rules)):
        original, own = rules[index], both(left, after[len(rules) - 1 - index])
        others = minus(cover, weigh(sample, covered(table, original, own)))
        shortest = _length(table, original, cover, total)

        held_out = random_third(sample, left)
        replacement = _grow_from_nothing(table, sample, left, left_cells, held_out)
        inside = covered(table, original, without(left, held_out))
        revision = grow(table, sample, original, inside, histogram(table, sample, inside))
        for grown in (replacement, revision):
            rival = prune(table, sample, grown, both(held_out, own), np.bool_(True))
            if len(rival):
                rival_cover = plus(others, weigh(sample, covered(table, rival, own)))
                length = _length(table, rival, rival_cover, total)
                if length < shortest:
                    rules[index], cover, shortest = rival, rival_cover, length

        rest = without(left, covered(table, rules[index], left))
        left, left_cells = rest, narrowed(table, sample, left_cells, left, rest)
    return left


@kernel
def simplify(table: BinnedTable, sample: Sample, rules: list[Rule]) -> list[Rule]:
    """From the last rule to the first, delete each that does not shorten the description."""
    before = [table.rows]  # For each index, the rows that no earlier rule covers.
    for rule in rules:
        before.append(without(before[-1], covered(table, rule, before[-1])))
    total, left, kept = weigh(sample, table.rows), table.rows, rules[:0]
    cover = minus(total, weigh(sample, before[-1]))
    for index in range(len(rules) - 1, -1, -1):
        caught = covered(table, rules[index], left)
        others = minus(cover, weigh(sample, both(caught, before[index])))
        if exception_bits(others, total) <= _length(table, rules[index], cover, total):
            cover = others
        else:
            kept.append(rules[index])
            left = without(left, caught)
    return kept[::-1]


@kernel
def _length(table: BinnedTable, rule: Rule, cover: Weights, total: Weights) -> float:
    """A list's description length, less the bits of all its rules but this one."""
    return rule_bits(len(rule), table.possible_tests) + exception_bits(cover, total)


@kernel
def _grow_from_nothing(
    table: BinnedTable, sample: Sample, left: Rows, left_cells: Ints, held_out: Rows
) -> Rule:
    rows = without(left, held_out)
    cells = narrowed(table, sample, left_cells, left, rows)
    return grow(table, sample, np.empty((0, 3), np.int64), rows, cells)


@kernel
def _first_matches(table: BinnedTable, rules: list[Rule]) -> Ints:
    first = np.full(len(table.rows) * WORD, len(rules))
    for index in range(len(rules) - 1, -1, -1):
        for position, word in enumerate(covered(table, rules[index], table.rows)):
            while word:
                first[np.uint64(position * WORD) + lowest(word)] = index
                word &= word - ONE
    return first
