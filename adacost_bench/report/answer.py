"""The answer in plain words: who lost least, what that saves, and whether it is more than noise."""

import math
from collections import Counter
from dataclasses import dataclass
from operator import itemgetter

import pandas as pd

from adacost_bench.formatting.text import amount, counted, fixed, listed
from adacost_bench.metrics.standard import FLAG_EVERY_ROW
from adacost_bench.report import wording
from adacost_bench.report.analysis.cases import MEAN, Case
from adacost_bench.report.analysis.comparisons import TESTS
from adacost_bench.report.analysis.roles import TRIVIAL
from adacost_bench.report.findings import Findings
from adacost_bench.report.summary import never_voted
from adacost_bench.report.tables.scores import FLAG_ALL_MEANING, decimals_for
from adacost_bench.report.tables.significance import friedman_verdict
from adacost_bench.report.wording import decides


@dataclass(frozen=True)
class Conclusion:
    where: str
    winner: str
    details: list[str]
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
    if not wins:
        return f"Algorithms tied for the least loss in all {len(contests)} {noun}s."
    (leader, count), *others = wins.most_common()
    parts = [f"{leader} lost least in {count} of {counted(len(contests), noun)}"]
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
            details=[*_saving(findings, case), *_gap(findings, case)],
            warnings=[*_worse_than_no_model(findings, case), *_never_voted(case)],
        )
        for case in findings.leading
    ]


def _winner(findings: Findings, case: Case) -> str:
    scores = case.scores.loc[case.best[0]]
    figures = []
    if case.setting != MEAN:
        figures.append(wording.costs(case.dataset).loss_phrase.format(amount(scores["loss"])))
    if not math.isnan(scores["pct_loss"]):
        figures.append(f"a %loss of {fixed(scores['pct_loss'], decimals_for(findings))}")
    did = "lost least" if len(case.best) == 1 else "tied for the least loss"
    did = did if len(case.scores) > 1 else "ran alone"
    return f"{listed(case.best)} {did}, with {' and '.join(figures)}."


def _saving(findings: Findings, case: Case) -> list[str]:
    scores = case.scores.loc[case.best[0]]
    if not decides(findings.run):
        saved = 100 - scores["pct_loss"]
        sentence = f"That is {fixed(saved)}% less than predicting the training mean."
        return [sentence] if saved > 0 else []
    if case.setting == MEAN:
        share = f"{fixed(100 * scores['savings'])}%"
        rival = "flagging none" if case.budgeted else "the better of flagging none and all"
        sentence = f"On average that saves {share} against {rival}."
        return [sentence] if scores["savings"] > 0 else []
    (rival, whole), *others = sorted(
        ((name, scores[column]) for name, column in _rivals(case).items()), key=itemgetter(1)
    )
    losses = f"{rival}, which loses {amount(whole)}"
    losses += "".join(f" ({name} loses {amount(loss)})" for name, loss in others)
    saved = whole - scores["loss"]
    in_share = f", or {fixed(100 * saved / whole)}%," if whole > 0 else ""
    how_much = f"{amount(saved)}{in_share}" if saved > 0 else "nothing"
    return [f"That saves {how_much} against {losses}.", *(_flags_left_out(case) if others else [])]


def _rivals(case: Case) -> dict[str, str]:
    """The column of each way to do without a model. A budget rules out flagging all."""
    rivals = {"flagging none": "loss_flag_none", "flagging all": "loss_flag_all"}
    return dict(list(rivals.items())[:1]) if case.budgeted else rivals


def _flags_left_out(case: Case) -> list[str]:
    fits = case.fits_of(case.best[0])
    every_row = fits[FLAG_EVERY_ROW].sum(skipna=False) / case.dataset.repeats
    if math.isnan(every_row):  # Format 1.
        return [FLAG_ALL_MEANING]
    if amount(every_row) == amount(case.scores["loss_flag_all"].iloc[0]):
        return []
    return [f"{FLAG_ALL_MEANING} With those flags too, it would lose {amount(every_row)}."]


def _gap(findings: Findings, case: Case) -> list[str]:
    best, others = case.best[0], list(case.standings.index[len(case.best) :])
    if not others:
        return []
    second = findings.comparison(case, best, others[0])
    if case.setting == MEAN:
        decimals = decimals_for(findings) + 1
        gap, least = -second.test.mean, 10.0**-decimals
        more = f"{'under ' * (gap < least)}{fixed(max(gap, least), decimals)} points"
    else:
        more = amount(case.scores.at[others[0], "loss"] - case.scores.at[best, "loss"])
    lead = f"Next came {others[0]}, which lost {more} more."
    if math.isnan(second.p_holm):
        why = "one split" if case.splits == 1 else "no %loss"
        return [lead, f"With {why}, there is no test of whether that gap is more than noise."]
    noise = "is more than noise" if second.significant else "could be noise"
    evidence = f"{TESTS[case.comparison]}, adjusted {wording.p_clause(second.p_holm)}"
    if case.splits > 1:
        splits = counted(case.splits, wording.split_noun(case.dataset))
        evidence += f"; {best} was ahead in {second.splits[0]} of {splits}"
    sentences = [lead, f"That gap {noise} ({evidence})."]
    if clear := [o for o in others[1:] if findings.comparison(case, best, o).significant]:
        sentences.append(f"The lead over {listed(clear)} is more than noise.")
    return sentences


def _worse_than_no_model(findings: Findings, case: Case) -> list[str]:
    """Judged at each setting, so that a mean cannot hide it."""
    run = findings.run
    worse: dict[str, dict[str, list[str]]] = {}
    for cell in case.parts:
        scores = cell.scores
        beaten = {rival: scores["loss"] > scores[loss] for rival, loss in _rivals(case).items()}
        if not decides(run):
            beaten = {"predicting the training mean": scores["pct_loss"] > 100}
        for rival, is_beaten in beaten.items():
            for label in scores.index[is_beaten]:
                if run.algorithms[label] not in TRIVIAL:
                    worse.setdefault(rival, {}).setdefault(label, []).append(cell.setting)

    together: dict[str, list[str]] = {}
    for rival, by_label in worse.items():
        for label, settings in by_label.items():
            at = f" at {wording.setting_name(case.dataset, *settings)}" * (case.setting == MEAN)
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
