"""RIPPER as docs/ripper.md states it: slow, on boolean masks, and with nothing kept up to date.

A test is (column, operator, value), and a rule is a list of tests.
"""

from math import fsum, log2

import numpy as np

from adacost_bench.scorers.rules import AT_LEAST, AT_MOST, EQUAL

ROUNDING = 1e-9  # Gains or lengths that are closer than this are equal.


def subset_bits(size, chosen, rate):
    terms = ((chosen, rate), (size - chosen, 1 - rate))
    return -sum(times * log2(chance) for times, chance in terms if chance > 0)


def rule_bits(tests, possible_tests):
    middle = 2 * log2(log2(tests)) if tests > 2 else 0
    return 0.5 * (log2(tests) + middle + subset_bits(possible_tests, tests, tests / possible_tests))


def exception_bits(tp, fp, fn, tn):
    V, U, e = tp + fp, fn + tn, fp + fn
    q = (tp + fn) / (V + U)
    if V >= U:
        rest = subset_bits(V, fp, q * e / V) + (subset_bits(U, fn, fn / U) if U else 0)
    else:
        rest = subset_bits(U, fn, (1 - q) * e / U) + (subset_bits(V, fp, fp / V) if V else 0)
    return log2(V + U + 1) + rest


def ranges(values):
    """The least and the greatest value of each range that a test keeps together."""
    known = sorted(values[~np.isnan(values)].tolist())
    distinct = sorted(set(known))
    if len(values) <= 5000 or len(distinct) <= 255:
        return [(value, value) for value in distinct]
    ends = sorted({known[step * len(known) // 255 - 1] for step in range(1, 256)})
    starts = [known[0], *(distinct[distinct.index(end) + 1] for end in ends[:-1])]
    return list(zip(starts, ends, strict=True))


def commonest(values, most):
    known = values[~np.isnan(values)].tolist()
    return sorted(sorted(set(known), key=lambda value: (-known.count(value), value))[:most])


class Twin:
    def __init__(self, matrix, numeric, second, weights, third, most_categories=65_535):
        """`third(rows)` draws the prune rows."""
        self.matrix, self.numeric, self.third = matrix, numeric, third
        self.weights = np.maximum(np.rint(weights / weights.mean() * 2**20), 1) / 2**20
        excess = self.weights[second].sum() - self.weights[~second].sum()
        self.rules_predict_second = excess < 0 if excess else not second[0]
        self.positive = second == self.rules_predict_second
        self.everything = np.ones(len(second), bool)
        self.choices, self.possible_tests = [], 0
        for values, is_number in zip(matrix.T, numeric, strict=True):
            self.choices.append(ranges(values) if is_number else commonest(values, most_categories))
            self.possible_tests += len(set(values[~np.isnan(values)])) * (2 if is_number else 1)

    def weigh(self, rows):
        return self.weights[rows & self.positive].sum(), self.weights[rows & ~self.positive].sum()

    def covers(self, rule):
        rows = self.everything
        for column, operator, value in rule:
            compare = {EQUAL: np.equal, AT_MOST: np.less_equal, AT_LEAST: np.greater_equal}
            rows = rows & compare[operator](self.matrix[:, column], value)
        return rows

    def uncovered(self, rules):
        rows = self.everything
        for rule in rules:
            rows = rows & ~self.covers(rule)
        return rows

    def length(self, rules):
        left = self.uncovered(rules)
        theory = fsum(rule_bits(len(rule), self.possible_tests) for rule in rules)
        return theory + exception_bits(*self.weigh(~left), *self.weigh(left))

    def tests(self, rows):
        """Every test at a value that one of the rows has, in the order that settles ties."""
        for column, choices in enumerate(self.choices):
            if not self.numeric[column]:
                yield from ((column, EQUAL, value) for value in choices)
                continue
            values, any_number = self.matrix[rows, column], choices and choices[-1][1]
            for index, (least, greatest) in enumerate(choices):
                if ((least <= values) & (values <= greatest)).any():
                    yield column, AT_MOST, greatest
                    yield (column, AT_LEAST, least) if index else (column, AT_MOST, any_number)

    def grow(self, rule, rows):
        rows = rows & self.covers(rule)
        p, n = self.weigh(rows)
        best, best_gain, best_p = None, 0, 0
        for test in self.tests(rows) if n else ():
            p2, n2 = self.weigh(rows & self.covers([test]))
            gain = p2 * (log2((p2 + 1) / (p2 + n2 + 1)) - log2((p + 1) / (p + n + 1)))
            if gain > best_gain + ROUNDING:
                best, best_gain, best_p = test, gain, p2
        return self.grow([*rule, best], rows) if best_p >= 1 else rule

    def prune(self, rule, rows, by_errors):
        def badness(prefix):
            p, n = self.weigh(rows & self.covers(prefix))
            fn, _ = self.weigh(rows & ~self.covers(prefix))
            return n + fn if by_errors else -(p + 1) / (p + n + 2)

        return min((rule[:size] for size in range(len(rule) + 1)), key=badness)

    def build(self, rules):
        lowest = self.length(rules)
        while ((left := self.uncovered(rules)) & self.positive).any():
            held_out = self.third(left)
            rule = self.prune(self.grow([], left & ~held_out), held_out, by_errors=False)
            if not rule:
                break
            p, n = self.weigh(left & self.covers(rule))
            if self.length([*rules, rule]) > lowest + 64 or p == 0 or n >= (p + n) / 2:
                break
            rules = [*rules, rule]
            lowest = min(lowest, self.length(rules))
        return rules

    def revise(self, rules):
        for index in range(len(rules)):
            earlier, original, later = rules[:index], rules[index], rules[index + 1 :]
            left = self.uncovered(earlier)
            held_out = self.third(left)
            grown = [self.grow(start, left & ~held_out) for start in ([], original)]
            judges = held_out & self.uncovered(later)
            rivals = [self.prune(rule, judges, by_errors=True) for rule in grown]
            lists = [[*earlier, rule, *later] for rule in (original, *rivals) if rule]
            rules = min(lists, key=self.length)
        return rules

    def simplify(self, rules):
        for index in reversed(range(len(rules))):
            shorter = rules[:index] + rules[index + 1 :]
            if self.length(shorter) <= self.length(rules) + ROUNDING:
                rules = shorter
        return rules

    def induce(self, optimisations=2):
        rules = self.build([])
        for _ in range(optimisations):
            rules = self.simplify(self.build(self.revise(rules)))
        return rules

    def votes(self, rules):
        """Each training row's vote."""
        votes, sign = np.zeros(len(self.matrix)), 1 if self.rules_predict_second else -1
        for index, rule in enumerate(rules):
            rows = self.uncovered(rules[:index]) & self.covers(rule)
            p, n = self.weigh(rows)
            votes[rows] = sign * (p + 1) / (p + n + 2)
        p, n = self.weigh(self.uncovered(rules))
        votes[self.uncovered(rules)] = -sign * (n + 1) / (p + n + 2)
        return votes
