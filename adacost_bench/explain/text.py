"""A trained model in words."""

import textwrap
from collections.abc import Iterator, Sequence

from adacost_bench.costs import CostModel
from adacost_bench.explain.effects import effects_of
from adacost_bench.explain.importance import MAX_COLUMNS
from adacost_bench.formatting.text import amount, counted, listed, one_line
from adacost_bench.model.model import Model
from adacost_bench.model.reasons.conditions import OTHERWISE
from adacost_bench.model.reasons.rulebook import Rulebook
from adacost_bench.model.records import Outcomes, RuleEvidence
from adacost_bench.report.table import TERMINAL_WIDTH, Table, to_terminal, wrapped
from adacost_bench.scorers.constant import Constant

MAX_FEATURES = 20
_RULES_A_CLASS = 3


def describe(model: Model) -> str:
    """What it was trained on, how it decides, its rules or effects, and which features matter."""
    sections = [
        "\n".join(map(wrapped, _opening(model))),
        *_trials(model),
        *_classes(model),
        *_rules(model),
        *_rules_by_class(model),
        *_effects(model),
        *_groups(model),
        *_features(model),
    ]
    return "\n\n".join(section.rstrip() for section in sections) + "\n"


def ranked_features(model: Model) -> list[tuple[str, float]]:
    """The features whose shuffling costs something, the costliest first."""
    rises = model.evidence.importances.items()
    return sorted(((name, rise) for name, rise in rises if rise > 0), key=lambda pair: -pair[1])


def _opening(model: Model) -> Iterator[str]:
    origin = model.origin
    assert origin is not None
    synthetic = " (synthetic)" * origin.synthetic
    period = f", from {origin.period[0]} to {origin.period[1]}" if origin.period else ""
    rows = counted(origin.rows, "row")
    yield f"{origin.algorithm}, trained on {rows} of {origin.dataset}{synthetic}{period}."
    if labels := model.cost_model.class_labels:
        yield f"{origin.target} has {len(labels)} classes: {listed(list(map(one_line, labels)))}."
    elif origin.positives is None:
        yield f"It predicts {origin.target}."
    else:
        share = f"{origin.positives:,} of them ({origin.positives / origin.rows:.1%})"
        yield f"A row is positive if {origin.target}, as {share} were."
    if model.policy is not None:
        yield model.cost_model.describe()
        yield _decision(model)
    if model.evidence.expectation:
        yield _expected(model.evidence.expectation, model.cost_model)
    if origin.caveat:
        yield origin.caveat


def _decision(model: Model) -> str:
    assert model.policy is not None
    if isinstance(model.scorer, Constant) and not model.scorer.gives_probabilities:
        what = "every row where a flag can pay" if model.scorer.score > 0 else "nothing"
        return f"It flags {what}, so no feature matters."
    if model.cost_model.class_labels:
        score = "a probability" if model.scorer.gives_probabilities else "a vote, not a probability"
        decision = model.policy.describe()
        if model.policy.names_a_class and not model.policy.budgets:
            decision = "It takes the action of the class that it predicts."
        return f"Each class's score is {score}. {decision}"
    score = "estimates the chance of a positive"
    if not model.scorer.gives_probabilities:
        score = "is a vote, not a probability"
    return f"Its score {score}. {model.policy.describe()}"


def _expected(held_out: Outcomes, costs: CostModel) -> str:
    acted, instead = f" flagged {held_out.flags / held_out.rows:.1%} and", "flagging none"
    if costs.names_actions:
        acted, instead = "", f"choosing {one_line(costs.actions[0])} for every row"
    return (
        f"On {held_out.rows:,.0f} rows that were held out from a fit like this one, it{acted} lost"
        f" {amount(held_out.loss)}, where {instead} loses {amount(held_out.loss_flag_none)}."
    )


def _classes(model: Model) -> Iterator[str]:
    causes = model.evidence.class_causes
    if not any(causes.values()):
        return
    lines = ["What speaks for each class", ""]
    for label, means in causes.items():
        terms = ", ".join(f"{name} ({mean:+.3g})" for name, mean in means.items())
        lines.append(wrapped(one_line(f"{label}: {terms or 'no feature'}")))
    note = "In brackets is what a feature adds to the class's score, on its training rows' average."
    yield "\n".join([*lines, "", wrapped(note)])


def _trials(model: Model) -> Iterator[str]:
    evidence = model.evidence
    if not evidence.trials:
        return
    shares = evidence.shares
    rows = [
        (name, amount(lost), f"{shares[name]:.0%}" if name in shares else "")
        for name, lost in sorted(evidence.trials.items(), key=lambda trial: trial[1])
    ]
    header = ("Candidate", "Lost", "Share in the model" * bool(shares))
    note = "Lost is the cost on training rows that were held out for the trial."
    yield to_terminal(Table(f"It chose {evidence.choice}.", header, [rows], [note]))


def _effects(model: Model) -> Iterator[str]:
    if effects := effects_of(model):
        yield effects.text()


def _rules(model: Model) -> Iterator[str]:
    rulebook, rules = Rulebook.of(model.scorer), model.evidence.rules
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
    yield _on_cover(covers)


def _rules_by_class(model: Model) -> Iterator[str]:
    if not any(rule.label for rule in model.evidence.rules):
        return
    for index, label in enumerate(model.cost_model.class_labels):
        rulebook, name = Rulebook.of(model.scorer.of_class(index)), one_line(label)
        rules = [rule for rule in model.evidence.rules if rule.label == label]
        if rulebook and len(rulebook.voters) == 1:
            yield _listing(
                f"Rules for {name}, in order: the first that applies votes", rules, False
            )
        elif rules:
            rules = [rule for rule in rules if rule.flags] or rules
            title = f"The rules that cast the most votes on {name}"
            yield _listing(title, rules[:_RULES_A_CLASS], voting=True)
    yield _on_cover("that a rule applies to")


def _on_cover(covers: str) -> str:
    return wrapped(
        f"Cover counts the training rows {covers}. Confidence is the share of them that it is "
        "right about: expect less on new rows. Where a miss costs more than a flag, a rule can pay "
        "with a confidence below 50%. A missing value meets no condition."
    )


def _listing(title: str, rules: Sequence[RuleEvidence], voting: bool) -> str:
    lines = [title, ""]
    for number, rule in enumerate(rules, 1):
        verdict = "flag" if rule.flags else "pass"
        if rule.label:
            verdict = rule.label if rule.flags else f"not {rule.label}"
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


def _groups(model: Model) -> Iterator[str]:
    evidence, sizes = (
        model.evidence,
        {name: len(each) for name, each in model.recipe.groups.items()},
    )
    if not evidence.group_importances or isinstance(model.scorer, Constant):
        return
    ranked = sorted(evidence.group_importances.items(), key=lambda pair: -pair[1])
    rows = [
        (
            name,
            str(sizes.get(name, "")),
            amount(rise),
            f"± {amount(evidence.group_errors.get(name, 0))}",
        )
        for name, rise in ranked
    ]
    note = (
        "Extra loss is how much more the model would lose, on as many rows as it was trained on,"
        " if all of a group's features were those of another row. A model that was trained without"
        " the group may make up some of that."
    )
    header = ("Group", "Features", "Extra loss", "Standard error")
    yield to_terminal(Table("What each entity and related table is worth", header, [rows], [note]))


def _features(model: Model) -> Iterator[str]:
    evidence, ranked = model.evidence, ranked_features(model)
    if not evidence.importances or isinstance(model.scorer, Constant):
        return
    if not ranked:
        yield "No single feature matters: shuffling any one of them loses nothing."
        return
    total, errors = sum(rise for _, rise in ranked), evidence.importance_errors
    rows = [
        (name, amount(rise), f"± {amount(errors[name])}" if errors else "", f"{rise / total:.1%}")
        for name, rise in ranked[:MAX_FEATURES]
    ]
    measured = (
        f"It is measured on {evidence.sampled_rows:,} rows that were held out from a fit like this"
        " one. A figure within two standard errors of 0 may be noise."
        if errors
        else f"It was measured on {evidence.sampled_rows:,} of the training rows themselves, which"
        " can overstate it greatly. Train again to measure it on held-out rows."
    )
    notes = [
        "Extra loss is how much more the model would lose, on as many rows as it was trained on,"
        f" if that column were shuffled. {measured}",
        "It shows what the model relies on, and not what causes the outcome. Two columns with the"
        " same information can both look unimportant.",
    ]
    if len(ranked) > len(rows):
        notes.append(f"Not shown: {counted(len(ranked) - len(rows), 'less important feature')}.")
    if idle := [name for name, rise in evidence.importances.items() if rise <= 0]:
        more = [f"{len(idle) - MAX_FEATURES} more"] * (len(idle) > MAX_FEATURES)
        notes.append(f"No extra loss: {listed(idle[:MAX_FEATURES] + more)}.")
    if len(evidence.importances) >= MAX_COLUMNS:
        notes.append(f"Only the {MAX_COLUMNS} columns most correlated with the score were tried.")
    header = ("Feature", "Extra loss", "Standard error" * bool(errors), "Share")
    yield to_terminal(Table("Which features matter", header, [rows], notes))
