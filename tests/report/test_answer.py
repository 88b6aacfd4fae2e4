import numpy as np
import pandas as pd
from metrics.given_scores import scored
from report.made_up_runs import info, result, run_of

from adacost_bench.costs import MatrixCost
from adacost_bench.datasets.rows import Rows
from adacost_bench.report.answer import conclusions, headline
from adacost_bench.report.findings import Findings


def verdict(losses, cost_model="fraud", setting=60, **changes):
    """From each label's excess by split. Flagging none loses 110 a split, and flagging all 160."""
    cells = [
        ("cards", label, [result(excess, setting, **changes) for excess in by_split])
        for label, by_split in losses.items()
    ]
    (only,) = conclusions(Findings(run_of(cells, cost_model)))
    return only


def told(one):
    return " ".join([one.winner, *one.details, *one.warnings])


def test_a_clear_winner():
    one = verdict({"adacost": [40, 51, 60], "auto": [10, 20, 30]})
    assert one.where == "cards, overhead 60"
    assert told(one) == (
        "auto lost least, with a loss of 90 (in the currency of the amounts). That saves 240, or"
        " 72.7%, against flagging none, which loses 330. Next came adacost, which lost 91 more."
        " That gap is more than noise (corrected t-test, adjusted p < 0.001; auto was ahead in 3"
        " of 3 folds)."
    )


def test_a_narrow_lead_could_be_noise():
    text = told(verdict({"x": [10, 30, 20], "y": [20, 25, 21], "z": [80, 100, 91]}))
    assert "That gap could be noise" in text
    assert "x was ahead in 2 of 3 folds" in text
    assert "The lead over z is more than noise." in text


def test_month_pairs_get_the_test_for_serial_data():
    # Gaps of 4, 5 and 7, too few for any lag: t² is 256/7, and p = 1 − t / √(2 + t²).
    cells = [
        ("a", label, [result(excess, 60) for excess in losses])
        for label, losses in (("x", [0, 0, 0]), ("y", [4, 5, 7]))
    ]
    text = told(
        *conclusions(Findings(run_of(cells, "fraud", [info("a", split_kind="month-pairs")])))
    )
    assert "(Diebold-Mariano test, adjusted p = 0.026; x was ahead in 3 of 3 month pairs)" in text


def test_flagging_all_is_not_said_to_lose_little_without_the_reason():
    table = pd.DataFrame({"amount": [100.0, 50, 40, 5]})
    rows = Rows(X=table, y=np.array([True, True, False, False]), cost_columns=table)
    fit = scored(rows, [1, 1, 0, 0], cost_model=MatrixCost("amount", 10, 10))
    assert (
        "against flagging all, which loses 30. Flagging all leaves out the rows where a flag cannot"
        " pay. With those flags too, it would lose 40."
    ) in told(*conclusions(Findings(run_of([("a", "x", [fit])], "matrix"))))


def test_under_a_budget_flagging_all_is_no_rival():
    run = run_of([("a", "x", [result(70, 60, loss_flag_all=50, totals={"budgeted": 1})])], "fraud")
    text = told(*conclusions(Findings(run)))
    assert "That saves 30, or 27.3%, against flagging none, which loses 110." in text
    assert "flagging all" not in text
    assert Findings(run).splits["savings"].item() == 1 - 80 / 110


def test_one_split_without_its_rows_allows_no_test():
    assert "With one split, there is no test" in told(verdict({"x": [10], "y": [90]}))


def test_ties_and_single_algorithms_are_not_called_winners():
    assert verdict({"x": [1, 2], "y": [2, 1]}).winner.startswith("x and y tied for the least loss")
    assert verdict({"x": [1, 2]}).winner.startswith("x ran alone")


def test_a_model_worse_than_none_is_called_that():
    one = verdict({"x": [120], "y": [170], "flag-all": [150]})
    assert one.details[0].startswith("That saves nothing against flagging none")
    assert one.warnings == ["x and y are worse than flagging none."]
    cheap = verdict({"x": [50], "y": [120]}, loss_flag_all=55)
    assert cheap.warnings == ["x and y are worse than flagging all."]


def test_a_mean_does_not_hide_a_bad_setting():
    cells = [("a", "x", [result(loss, ratio)]) for ratio, loss in ((2, 1), (8, 110), (9, 120))]
    (one,) = conclusions(Findings(run_of(cells)))
    assert one.where == "a, mean over R"
    assert one.warnings == ["x is worse than flagging none at R = 8 and 9."]


def test_only_fraud_is_spoken_of_as_money():
    assert "currency" not in told(verdict({"x": [1]}, "ratio", 2))
    assert "currency" not in told(verdict({"x": [1]}, "matrix", None))


def test_regression_is_set_against_the_training_mean():
    undecided = dict.fromkeys(["flagged", "errors", "loss_flag_none", "loss_flag_all"])
    text = told(verdict({"x": [50], "y": [250]}, "squared-error", None, **undecided))
    assert "That is 75.0% less than predicting the training mean." in text
    assert "y is worse than predicting the training mean." in text
    assert "flag" not in text


def test_a_booster_that_never_voted_is_named():
    (warning,) = verdict({"x": [[5, 5]]}, skipped_rounds=2).warnings
    assert warning.startswith("x skipped every round in 1 of 1 fit")
    assert not verdict({"x": [[5, 5]]}, skipped_rounds=1).warnings


def test_the_headline_counts_data_sets():
    losses = {"a": (1, 2), "b": (1, 2), "c": (2, 1), "d": (1, 1)}
    cells = [(name, "xy"[n], [result(pair[n])]) for name, pair in losses.items() for n in (0, 1)]
    findings = Findings(run_of(cells, infos=[info("b", synthetic=True)]))
    assert headline(findings).startswith(
        "x lost least in 2 of 4 data sets and y in 1; 1 was a tie."
    )
    assert conclusions(findings)[1].where == "b (synthetic), R = 2"


def test_a_tiny_gap_is_not_shown_as_zero():
    cells = [
        ("a", label, [result(excess, ratio)])
        for ratio in (2, 3)
        for label, excess in (("x", 20), ("y", 20.001))
    ]
    assert "y, which lost under 0.01 points more" in told(*conclusions(Findings(run_of(cells))))
