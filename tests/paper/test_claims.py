import pandas as pd
import pytest
from report.made_up_runs import result, run_of

from adacost_bench.paper import claims, published, tables
from adacost_bench.paper.claims import by_cases, by_size
from adacost_bench.paper.contests import HALF_REPAIRED, PUBLISHED, READINGS, REPAIRED, Reading
from adacost_bench.report.findings import Findings

PRINTED = published.table_2()
PLAIN = Reading("plain", "adacost", "adaboost", "search", "skip")


def as_run(cells):
    """A run whose %loss is that of a table, after a first round that all algorithms share."""
    return run_of(
        [
            (dataset, label, [result([2 * row["cripper"], 2 * loss], ratio)])
            for (dataset, ratio), row in cells.iterrows()
            for label, loss in row.items()
        ]
    )


def six_sets(run, reading=PLAIN):
    return list(claims.on_six_sets(Findings(run), [run], reading))


@pytest.mark.parametrize(
    ("ours", "word"),
    [(45, "holds"), (37.5, "holds"), (37, "partly"), (28.5, "partly"), (28, "does not hold")],
)
def test_a_figure_is_judged_by_how_far_it_gets_from_no_effect(ours, word):
    assert by_size(ours, paper=42, no_effect=24).word == word


@pytest.mark.parametrize(
    ("outcomes", "word"),
    [([1, 1], "holds"), ([1, 0], "partly"), ([0, 0], "does not hold"), ([], "cannot be tested")],
)
def test_a_statement_is_judged_by_its_cases(outcomes, word):
    assert by_cases(outcomes, "cases").word == word


def test_the_papers_wins_are_counted_by_its_differences_and_not_its_rounded_losses():
    assert (published.wins("adaboost"), published.wins("adaboost", "cripper")) == (42, 37)
    for rival, printed in published.differences().items():
        assert (PRINTED["adacost"] - PRINTED[rival] - printed).abs().max() < 0.11


def test_the_papers_own_table_bears_out_its_claims():
    run = as_run(PRINTED)
    against_adaboost, lowest, _, _, largest, _ = found = six_sets(run)
    assert against_adaboost.paper == "42 of 48"
    assert against_adaboost.ours.startswith("41 of 48")  # Rounding hides one narrow win.
    assert lowest.ours.startswith("36 of 48")
    assert largest.ours.startswith("69%")
    assert {claim.verdict.word for claim in found} == {"holds"}


def test_with_the_boosters_swapped_they_fall():
    run = as_run(PRINTED.rename(columns={"adacost": "adaboost", "adaboost": "adacost"}))
    words = [claim.verdict.word for claim in six_sets(run)]
    assert [words[0], words[1], words[2], words[5]] == ["does not hold"] * 4


def test_each_reading_compares_its_own_pair():
    losses = {
        "cripper": 9,
        "adaboost": 4,
        "adacost-search": 5,
        "adaboost-estimate": 8,
        "adacost": 2,
        "adaboost-published": 3,
        "adacost-published": 6,
    }
    run = as_run(pd.DataFrame(losses, PRINTED.index))
    for reading, wins, reduction in (
        (PUBLISHED, "0 of 48", "-100%"),
        (HALF_REPAIRED, "0 of 48", "-25%"),
        (REPAIRED, "48 of 48", "75%"),
    ):
        found = six_sets(run, reading)
        assert found[0].ours.startswith(f"{wins}, 0 significant")
        assert found[2].ours.startswith(reduction)


@pytest.mark.parametrize(
    ("adacost", "expected"),
    [
        ([40] + [32] * 19, ["holds", "holds", "holds", "holds"]),
        (
            [40] + [41] * 10 + [36] * 9,
            ["does not hold", "does not hold", "partly", "does not hold"],
        ),
    ],
)
def test_fraud_claims_follow_the_lead_in_each_round(adacost, expected):
    cells = [("cards", "adaboost", [result([40] * 20)]), ("cards", "adacost", [result(adacost)])]
    found = claims.on_fraud(Findings(run_of(cells, "fraud")), PLAIN)
    assert [claim.verdict.word for claim in found] == expected


def test_a_uniform_start_is_judged_by_the_fall_from_the_first_round():
    blind = [result([40, 39 + pair % 2], errors=[9, 4 + pair % 2]) for pair in range(6)]
    aware = [result([40, 30 + pair % 2]) for pair in range(6)]
    cells = [("cards", "adaboost-uniform", blind), ("cards", "adacost-uniform", aware)]
    found = list(claims.on_uniform_start(run_of(cells, "fraud"), PLAIN))
    assert [claim.verdict.word for claim in found] == ["holds"] * 3
    assert [claim.ours.split()[1] for claim in found] == ["4.5", "0.2", "4.8"]


def test_computing_power_is_judged_by_data_set():
    seconds = pd.DataFrame({"adaboost": [10, 10], "adacost": [10.5, 49.5]})
    claim = claims.on_computing_power(seconds)
    assert claim.verdict.word == "partly"
    assert claim.ours.startswith("3.0 times")


def test_table_2_shows_the_papers_figures_and_how_far_ours_are_off():
    ours = {"cripper": 1.1 * PRINTED["cripper"]}
    for reading, factor in zip(READINGS, (1.1, 2, 3), strict=True):
        ours[reading.adaboost] = factor * PRINTED["adaboost"]
        ours[reading.adacost] = factor * PRINTED["adacost"]
    rows = tables.table_2(as_run(pd.DataFrame(ours))).groups[3]
    assert rows[0][:5] == ["crx", "2", "15.4 (14.0)", "11.6 (10.5)", "5.9 (5.4)"]
    assert rows[0][5:] == ["21.0", "10.8", "31.5", "16.2"]
    assert rows[-1][2:] == ["+10%"] * 3 + ["+100%"] * 2 + ["+200%"] * 2


def test_fits_in_which_adacost_never_voted_are_counted():
    def fits(*skipped):
        return [result([9, 8], skipped_rounds=rounds) for rounds in skipped]

    sound = [("dis", "adacost", fits(0, 1)), ("dis", "adaboost", fits(2, 2))]
    assert claims.idle_fits(run_of(sound), REPAIRED) == []
    (note,) = claims.idle_fits(run_of([*sound, ("crx", "adacost", fits(2, 1, 2))]), REPAIRED)
    assert "no round a vote in 2 of 3 fits on crx." in note
