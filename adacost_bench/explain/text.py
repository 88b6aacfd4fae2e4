"""A trained model in words."""

import textwrap
from collections.abc import Iterator, Sequence
from copy import copy

import numpy as np

from adacost_bench.costs import OUTCOMES, CostModel, FraudCost, MatrixCost, RatioCost
from adacost_bench.explain import componentwise
from adacost_bench.explain.conditions import OTHERWISE
from adacost_bench.explain.evidence import MOST_COLUMNS
from adacost_bench.explain.parts import learners_in
from adacost_bench.explain.rules import Rulebook
from adacost_bench.formatting.text import amount, counted, listed, one_line
from adacost_bench.learners.auto import AutoClassifier
from adacost_bench.learners.auto.blend import Blend
from adacost_bench.learners.componentwise.base import ComponentwiseBoosting
from adacost_bench.learners.constant import ConstantFlag
from adacost_bench.learners.targets import DecidesByCosts
from adacost_bench.model_file import Model, RuleEvidence
from adacost_bench.report.table import TERMINAL_WIDTH, Table, to_terminal, wrapped

MOST_FEATURES = 20


def describe(model: Model) -> str:
    """What it was trained on, how it decides, its rules or effects, and which features matter."""
    sections = [
        "\n".join(map(wrapped, _opening(model))),
        *_trials(model),
        *_rules(model),
        *_effects(model),
        *_features(model),
    ]
    return "\n\n".join(section.rstrip() for section in sections) + "\n"


def additive(model: Model) -> ComponentwiseBoosting | None:
    """The model's one learner if that is component-wise, with the user's label for a positive."""
    match learners_in(model.estimator):
        case [ComponentwiseBoosting() as learner]:
            relabelled = copy(learner)
            if not model.regression and learner.classes_[-1]:
                relabelled.classes_ = np.array(["other", model.origin.target])
            return relabelled
    return None


def ranked_features(model: Model) -> list[tuple[str, float]]:
    """The features whose shuffling costs something, the costliest first."""
    rises = model.evidence.importances.items()
    return sorted(((name, rise) for name, rise in rises if rise > 0), key=lambda it: -it[1])


def _opening(model: Model) -> Iterator[str]:
    origin = model.origin
    synthetic = " (synthetic)" * origin.synthetic
    period = f", from {origin.period[0]} to {origin.period[1]}" if origin.period else ""
    rows = counted(origin.rows, "row")
    yield f"{origin.algorithm}, trained on {rows} of {origin.dataset}{synthetic}{period}."
    if origin.positives is None:
        yield f"It predicts {origin.target}."
    else:
        share = f"{origin.positives:,} of them ({origin.positives / origin.rows:.1%})"
        yield f"A row is positive if {origin.target}, as {share} were."
        yield _costs(model.cost_model)
        yield _decision(model)
    if origin.caveat:
        yield origin.caveat


def _costs(model: CostModel) -> str:
    match model:
        case RatioCost(ratio):
            return f"A missed positive costs {ratio:g}, and a false alarm 1."
        case FraudCost(overhead, column):
            return (
                f"A missed positive costs its '{column}', and a flag costs {overhead:g}, so no row "
                f"of {overhead:g} or less is flagged."
            )
    assert isinstance(model, MatrixCost)
    meanings = ("a missed positive", "a false alarm", "a flagged positive", "a passed negative")
    costs = (getattr(model, outcome) for outcome in OUTCOMES)
    shown = (f"'{cost}'" if isinstance(cost, str) else f"{cost:g}" for cost in costs)
    return f"Costs: {listed(map(' '.join, zip(meanings, shown, strict=True)))}."


def _decision(model: Model) -> str:
    match learners_in(model.estimator):
        case [ConstantFlag(flag=flag)]:
            what = "every row where a flag can pay" if flag else "nothing"
            return f"It flags {what}, so no feature matters."
    if isinstance(getattr(model.estimator, "chosen_", model.estimator), DecidesByCosts | Blend):
        return (
            "Its score estimates the chance of a positive, and it flags a row when that makes a "
            "flag the cheaper choice."
        )
    score = "the log-odds, with the costs as weights" if additive(model) else "a vote"
    return f"Its score is {score}, and it flags a row whose score is above 0 if a flag can pay."


def _trials(model: Model) -> Iterator[str]:
    if not isinstance(auto := model.estimator, AutoClassifier):
        return
    shares = auto.chosen_.shares if isinstance(auto.chosen_, Blend) else {}
    rows = [
        (name, amount(lost), f"{shares[name]:.0%}" if name in shares else "")
        for name, lost in sorted(auto.trials_.items(), key=lambda trial: trial[1])
    ]
    header = ("Candidate", "Lost", "Share in the model" * bool(shares))
    note = (
        "Lost is the cost on training rows that were held out for the trial. The blend is kept "
        "unless another candidate loses clearly less."
    )
    yield to_terminal(Table(f"It chose {auto.choice_}.", header, [rows], [note]))


def _effects(model: Model) -> Iterator[str]:
    if learner := additive(model):
        yield componentwise.describe(learner)
        if isinstance(model.estimator, DecidesByCosts):
            yield "These log-odds are then calibrated, which scales and shifts them all alike."


def _rules(model: Model) -> Iterator[str]:
    rulebook, rules = Rulebook.of(model.estimator), model.evidence.rules
    if rulebook is None:
        return
    if len(rulebook.voters) == 1:
        yield _listing("Rules, in order: the first that applies decides", rules, voting=False)
        covers = "that a rule is the first to match"
    else:
        distinct = counted(sum(bool(rule.ranges) for rule in rulebook.distinct), "different rule")
        yield wrapped(
            f"{len(rulebook.voters)} rule lists vote, with {distinct} between them. A list whose "
            "rules all miss a row votes the other way. Below, rules that differ only in their "
            "limits count as one, shown with the limits that cast the most votes."
        )
        for side, name in ((True, "for"), (False, "against")):
            if own := [rule for rule in rules if rule.flags == side]:
                yield _listing(f"The rules that cast the most votes {name} a flag", own, True)
        covers = "that meet a rule's conditions"
    yield wrapped(
        f"Cover counts the training rows {covers}. Confidence is the share of them that it is "
        "right about: expect less on new rows. Where a miss costs more than a flag, a rule can pay "
        "with a confidence below 50%. A missing value meets no condition."
    )


def _listing(title: str, rules: Sequence[RuleEvidence], voting: bool) -> str:
    lines = [title, ""]
    for number, rule in enumerate(rules, 1):
        verdict = "flag" if rule.flags else "pass"
        said = f"{verdict} if {rule.conditions}"
        said = f"otherwise {verdict}" if rule.conditions == OTHERWISE else said
        right = rule.positives if rule.flags else rule.rows - rule.positives
        facts = [f"cover {counted(rule.rows, 'row')}"]
        facts += [f"confidence {right / rule.rows:.1%}"] if rule.rows else []
        if voting:
            facts += [f"{rule.share:.1%} of these votes", f"in {counted(rule.rounds, 'round')}"]
        lines += [_broken_at_and(f"{number:>3}. ", one_line(said)), f"     {', '.join(facts)}"]
    return "\n".join(lines)


def _broken_at_and(prefix: str, rule: str) -> str:
    """Wrapped between conditions, and not inside one."""
    glued = rule.replace(" ", "\0").replace("\0and\0", " and\0")
    indents = {"initial_indent": prefix, "subsequent_indent": " " * (len(prefix) + 4)}
    wrapper = textwrap.TextWrapper(TERMINAL_WIDTH, **indents)  # type: ignore[arg-type]
    wrapper.break_long_words = wrapper.break_on_hyphens = False
    return wrapper.fill(glued).replace("\0", " ")


def _features(model: Model) -> Iterator[str]:
    evidence, ranked = model.evidence, ranked_features(model)
    if not evidence.importances:
        return
    if not ranked:
        yield "No single feature matters: shuffling any one of them loses nothing."
        return
    total = sum(rise for _, rise in ranked)
    rows = [(name, amount(rise), f"{rise / total:.1%}") for name, rise in ranked[:MOST_FEATURES]]
    notes = [
        f"Extra loss is how much more the model would lose on its {model.origin.rows:,} training "
        f"rows if that column were shuffled, estimated from {evidence.sampled_rows:,} of them. It "
        "shows what the model leans on, not what causes what, and columns that say the same hide "
        "one another."
    ]
    if len(ranked) > len(rows):
        notes.append(f"Less still: {counted(len(ranked) - len(rows), 'more feature')}.")
    if idle := [name for name, rise in evidence.importances.items() if rise <= 0]:
        more = [f"{len(idle) - MOST_FEATURES} more"] * (len(idle) > MOST_FEATURES)
        notes.append(f"No extra loss: {listed(idle[:MOST_FEATURES] + more)}.")
    if len(evidence.importances) < len(model.columns.names):
        notes.append(f"Only the {MOST_COLUMNS} columns that go most with the score were tried.")
    header = ("Feature", "Extra loss", "Share")
    yield to_terminal(Table("Which features matter", header, [rows], notes))
