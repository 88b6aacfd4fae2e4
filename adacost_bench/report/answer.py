"""The answer in plain words: who lost least, what that saves, and whether it is more than noise."""

import math
from collections import Counter
from dataclasses import dataclass, replace

import pandas as pd

from adacost_bench.formatting.text import amount, counted, fixed, listed
from adacost_bench.metrics.standard import FLAG_EVERY_ROW
from adacost_bench.report import wording
from adacost_bench.report.analysis.actions import has_flags
from adacost_bench.report.analysis.cases import MEAN, Case
from adacost_bench.report.analysis.comparisons import TESTS
from adacost_bench.report.analysis.roles import TRIVIAL
from adacost_bench.report.findings import Findings
from adacost_bench.report.summary import never_voted
from adacost_bench.report.tables.capacity import place_sentences
from adacost_bench.report.tables.scores import decimals_for
from adacost_bench.report.tables.significance import friedman_verdict
from adacost_bench.report.wording import FLAG_ALL_MEANING, decides

_MAX_NAMED = 8  # Actions or settings, in one sentence.


@dataclass(frozen=True)
class Conclusion:
    where: str
    winner: str
    details: list[str]
    choices: list[str]  # What the winner did, where the actions have names.
    warnings: list[str]


def headline(findings: Findings) -> str:
    """The whole run in a sentence or two. Empty where the only conclusion says it all."""
    cases = findings.leading
    if not cases:
        return "There are no results."
    contests = [case for case in cases if len(case.scores) > 1]
    if len(contests) < 2:
        return ""
    by_dataset = len(cases) == len(findings.datasets)
    noun = "data set" if by_dataset else "cost setting" if len(findings.datasets) == 1 else "case"
    wins = Counter(case.best[0] for case in contests if len(case.best) == 1)
    won, best = wording.winning(findings.rank_by)
    if not wins:
        return f"Algorithms tied for {best} in all {len(contests)} {noun}s."
    (leader, count), *others = wins.most_common()
    parts = [f"{leader} {won} in {count} of {counted(len(contests), noun)}"]
    parts += [f"{label} in {count}" for label, count in others]
    tied = len(contests) - wins.total()
    ties = f"; {tied} {'was a tie' if tied == 1 else 'were ties'}" if tied else ""
    ranks = f" {friedman_verdict(findings.ranking)}" if findings.ranking else ""
    return f"{listed(parts)}{ties}.{ranks}"


def conclusions(findings: Findings) -> list[Conclusion]:
    return [
        Conclusion(
            where=wording.case_name(case),
            winner=_winner(findings, case),
            details=[
                *_saving(findings, case),
                *_gap(findings, case),
                *_least_loss(case),
            ],
            choices=_choices(findings, case),
            warnings=[
                *_not_as_asked(findings, case),
                *_worse_than_no_model(findings, case),
                *_never_voted(case),
            ],
        )
        for case in findings.leading
    ]


def _winner(findings: Findings, case: Case) -> str:
    scores = case.scores.loc[case.best[0]]
    figures = [wording.metric_value(scores[case.rank_by.name])] if case.rank_by else []
    if case.setting != MEAN:
        figures.append(wording.costs(case.dataset).loss_phrase.format(amount(scores["loss"])))
    # %loss is a share of yet another loss, so it is given only where it is the measure in use.
    if (case.setting == MEAN or findings.reproduces_paper) and not math.isnan(scores["pct_loss"]):
        figures.append(f"a %loss of {fixed(scores['pct_loss'], decimals_for(findings))}")
    won, best = wording.winning(case.rank_by)
    did = won if len(case.best) == 1 else f"tied for {best}"
    if len(case.scores) == 1:
        did, figures = "ran alone", figures[bool(case.rank_by) :]
    return f"{listed(case.best)} {did}, with {' and '.join(figures)}."


def _saving(findings: Findings, case: Case) -> list[str]:
    """Against one thing only: the baseline, or else the cheapest way to do without a model."""
    scores = case.scores.loc[case.best[0]]
    if case.baseline in case.best:
        return ["Nothing beat the baseline."] if len(case.scores) > 1 else []
    if not (case.baseline or decides(findings.run)):
        saved = 100 - scores["pct_loss"]
        sentence = f"That is {fixed(saved)}% less than {wording.no_model(case)}."
        return [sentence] if saved > 0 else []
    if case.setting == MEAN:
        savings = scores["savings_baseline" if case.baseline else "savings"]
        rivals = dict.fromkeys(map(wording.no_model, case.parts))
        rival = case.baseline or listed(rivals, "or") + ", whichever loses less" * (len(rivals) > 1)
        sentence = f"On average that saves {fixed(100 * savings)}% against {rival}."
        return [sentence] if savings > 0 else []
    if case.baseline:
        rival, whole, notes = case.baseline, case.scores.at[case.baseline, "loss"], []
    else:
        rival, whole, notes = wording.no_model(case), scores[case.reference], _flags_left_out(case)
    saved = whole - scores["loss"]
    in_share = f", or {fixed(100 * saved / whole)}%," if whole > 0 else ""
    how_much = f"{amount(saved)}{in_share}" if saved > 0 else "nothing"
    return [f"That saves {how_much} against {rival}, which loses {amount(whole)}.", *notes]


def _flags_left_out(case: Case) -> list[str]:
    if case.reference != "loss_flag_all" or case.dataset.actions:
        return []
    fits = case.fits_of(case.best[0])
    every_row = fits[FLAG_EVERY_ROW].sum(skipna=False) / case.dataset.repeats
    if math.isnan(every_row):  # Format 1.
        return [FLAG_ALL_MEANING]
    if amount(every_row) == amount(case.scores["loss_flag_all"].iloc[0]):
        return []
    return [f"{FLAG_ALL_MEANING} With those flags too, it would lose {amount(every_row)}."]


def _gap(findings: Findings, case: Case) -> list[str]:
    """Whether the winner's lead is more than noise: over the baseline, or else over the next."""
    best, others = case.best[0], list(case.standings.dropna().index[len(case.best) :])
    if not others:
        return []
    if case.baseline and case.baseline in others:
        subject = f"The lead over {case.baseline}"
        return [_noise(findings, case, case.baseline, subject)]
    sentences = [_runner_up(findings, case, others[0]), _noise(findings, case, others[0])]
    if clear := [o for o in others[1:] if findings.comparison(case, best, o).significant]:
        sentences.append(f"The lead over {listed(clear)} is more than noise.")
    return sentences


def _runner_up(findings: Findings, case: Case, label: str) -> str:
    behind = case.scores.loc[label] - case.scores.loc[case.best[0]]
    if case.rank_by:
        value = case.scores.at[label, case.rank_by.name]
        return f"Next came {label}, with {wording.metric_value(value)}."
    more = amount(behind["loss"])
    if case.setting == MEAN:
        decimals = decimals_for(findings) + 1
        gap, least = behind["pct_loss"], 10.0**-decimals
        more = f"{'under ' if gap < least else ''}{fixed(max(gap, least), decimals)} points"
    return f"Next came {label}, which lost {more} more."


def _noise(findings: Findings, case: Case, rival: str, subject: str = "That gap") -> str:
    best = case.best[0]
    gap = findings.comparison(case, best, rival)
    if math.isnan(gap.p_holm):
        why = "one split" if case.splits == 1 else "no %loss"
        subject = subject[0].lower() + subject[1:]
        return f"With {why}, there is no test of whether {subject} is more than noise."
    noise = "is more than noise" if gap.significant else "could be noise"
    evidence = f"{TESTS[case.comparison]}, adjusted {wording.p_clause(gap.p_holm)}"
    if case.splits > 1:
        splits = counted(case.splits, wording.split_noun(case.dataset))
        evidence += f"; {best} was ahead in {gap.splits[0]} of {splits}"
    return f"{subject} {noise} ({evidence})."


def _least_loss(case: Case) -> list[str]:
    """Where another metric ranks the algorithms, its winner need not be the cheapest."""
    cheapest = replace(case, rank_by=None).best
    return [] if set(cheapest) & set(case.best) else [f"{listed(cheapest)} lost least."]


def _choices(findings: Findings, case: Case) -> list[str]:
    info, best = case.dataset, case.best[0]
    if not (tally := findings.tally(case, best)):
        return []
    rows = dict(zip(info.actions, tally.rows.sum(axis=0).round().astype(int), strict=True))
    taken = sorted(filter(rows.get, info.actions[1:]), key=lambda action: -rows[action])
    sentences = place_sentences(findings, case, best)
    if has_flags(info) and 0 < len(taken) <= _MAX_NAMED:
        choices = listed(f"'{action}' for {rows[action]:,}" for action in taken)
        sentences.insert(0, f"Of {counted(sum(rows.values()), 'row')}, {best} chose {choices}.")
    return sentences


def _not_as_asked(findings: Findings, case: Case) -> list[str]:
    sentences, rank_by = [], findings.run.config.get("rank_by", "loss")
    if rank_by != "loss" and not case.rank_by:
        sentences.append(f"The loss ranks the algorithms, since some data set has no {rank_by}.")
    if findings.baseline and not case.baseline:
        sentences.append(f"The baseline, {findings.baseline}, has no result here.")
    return sentences


def _worse_than_no_model(findings: Findings, case: Case) -> list[str]:
    """Judged at each setting, so that a mean cannot hide it."""
    run = findings.run
    worse: dict[str, dict[str, list[str]]] = {}
    for cell in case.parts:
        scores = cell.scores
        is_worse = scores["pct_loss"] > 100
        if cell.reference:
            is_worse = scores["loss"] > scores[cell.reference]
        for label in scores.index[is_worse]:
            if run.algorithms[label] not in TRIVIAL:
                by_label = worse.setdefault(wording.no_model(cell), {})
                by_label.setdefault(label, []).append(cell.setting)

    together: dict[str, list[str]] = {}
    for rival, by_label in worse.items():
        for label, settings in by_label.items():
            at = f" at {wording.setting_name(case.dataset, *settings)}" if case.averaged else ""
            if len(settings) > _MAX_NAMED:
                at = f" at {len(settings)} of {len(case.parts)} settings"
            together.setdefault(rival + at, []).append(label)
    return [
        f"{listed(labels)} {'is' if len(labels) == 1 else 'are'} worse than {what}."
        for what, labels in together.items()
    ]


def _never_voted(case: Case) -> list[str]:
    fits = pd.concat([part.fits for part in case.parts]).rename(columns={"round": "rounds"})
    idle = never_voted(fits).groupby(fits["algorithm"], sort=False)
    return [
        f"{label} skipped every round in {flags.sum()} of {counted(len(flags), 'fit')}, so its"
        " hypotheses voted equally there."
        for label, flags in idle
        if flags.any()
    ]
