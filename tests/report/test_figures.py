import re
from dataclasses import replace

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from metrics.given_scores import payments, scored
from report.made_up_runs import info, random_run, result, run_of, scored_run

from adacost_bench.formatting.style import BUNDLED, families_for, look, plain, save, styled
from adacost_bench.report import FILES
from adacost_bench.report.figures import PAINTERS, boosters, curves, days, overview, scatter
from adacost_bench.report.findings import Findings
from adacost_bench.report.statistics import corrected_t_test
from adacost_bench.report.tables.scores import pct_loss_table

MONTHLY = info("a", split_kind="month-pairs", synthetic=True)
ROUND_BY_ROUND = ["loss-ratio", "loss-by-round", "loss-ratio-by-month", "training-bound"]
TWO_BOOSTERS = [
    ("a", "adaboost", [result([40, 20, 8]), result([40, 60, 8])]),
    ("a", "adacost", [result([20, 10]), result([20, 10])]),
]


@pytest.fixture(autouse=True)
def _style(real_figures):
    with styled():
        yield


def test_figure_2_has_a_point_for_each_round_that_both_have():
    left, right = scatter.loss_ratio(Findings(run_of(TWO_BOOSTERS))).figure.axes
    rounds, ratios = left.lines[0].get_data()
    assert list(ratios) == [0.5, 0.25]
    assert 0 < np.abs(rounds - np.array([1, 2])).max() <= 0.45
    assert list(left.lines[1].get_ydata()) == [1, 1]
    assert right.lines[0].get_xydata().tolist() == [[10, 20], [5, 20]]


@pytest.mark.parametrize(("adacost", "said"), [("estimate", True), ("search", False)])
def test_figures_2_and_4_and_the_table_say_if_the_rules_for_alpha_differ(adacost, said):
    entries = [{"label": "adaboost", "alpha": "search"}, {"label": "adacost", "alpha": adacost}]
    findings = Findings(run_of(TWO_BOOSTERS, infos=[MONTHLY], config={"algorithms": entries}))
    texts = [pct_loss_table(findings).notes]
    for paint in scatter.loss_ratio, scatter.loss_ratio_by_split:
        texts.append([text.get_text() for text in paint(findings).figure.texts])
    note = "adacost finds α by estimate and adaboost by search"
    assert [note in " ".join(" ".join(lines).split()) for lines in texts] == [said] * 3


@pytest.mark.parametrize(("least", "scale"), [(2, "log"), (20, "linear"), (0, "linear")])
def test_losses_far_apart_get_a_log_scale_unless_one_is_0(least, scale):
    cells = [("a", "adaboost", [result([40, 180])]), ("a", "adacost", [result([40, least])])]
    findings = Findings(run_of(cells))
    for paint in scatter.loss_ratio, boosters.loss_by_round:
        panel = paint(findings).figure.axes[-1]
        assert panel.get_yscale() == scale
        assert ("log scale" in panel.get_ylabel()) == (scale == "log")


def test_figure_4_has_a_point_for_each_month_pair():
    assert scatter.loss_ratio_by_split(Findings(run_of(TWO_BOOSTERS))) is None
    drawing = scatter.loss_ratio_by_split(Findings(run_of(TWO_BOOSTERS, infos=[MONTHLY])))
    points = drawing.figure.axes[1].lines[0].get_xydata().tolist()
    assert points == [[10, 20], [5, 10], [10, 20], [5, 30]]


def test_an_algorithm_without_rounds_is_a_level_line():
    run = run_of([("a", "auto", [result(20)] * 2), *TWO_BOOSTERS])
    level, curve, _ = boosters.loss_by_round(Findings(run)).figure.axes[0].lines
    assert list(level.get_ydata()) == [10, 10, 10]
    assert list(curve.get_ydata()) == [20, 20, 4]


@pytest.mark.parametrize("name", ROUND_BY_ROUND)
def test_the_papers_figures_need_two_boosters(name):
    run = random_run({"auto": 1, "adacost": 5}, ["a"], [2], infos=[MONTHLY])
    assert PAINTERS[name](Findings(run)) is None


def test_every_figure_is_one_of_the_reports_files():
    assert {f"{name}.png" for name in PAINTERS} == {file for file in FILES if file.endswith(".png")}


def test_only_probabilities_are_drawn_as_calibrated_and_true_ones_lie_near_the_diagonal():
    sharp, _ = curves.calibration(Findings(scored_run())).figure.axes[0].lines
    np.testing.assert_allclose(sharp.get_xdata(), sharp.get_ydata(), atol=0.15)


def test_the_budget_is_marked_in_flags_a_day():
    findings = Findings(scored_run(config={"budget": {"flags": 35, "per": "week"}}))
    assert list(days.savings_by_flags(findings).figure.axes[0].lines[-1].get_xdata()) == [5, 5]
    losses, flags = days.over_time(findings).figure.axes
    assert list(flags.lines[-1].get_ydata()) == [5, 5]
    assert sum(losses.lines[0].get_ydata()) == pytest.approx(findings.cells[0].scores["loss"].min())


def test_points_without_a_ratio_are_owned_up_to():
    run = run_of([("a", "adaboost", [result([1, 0])]), ("a", "adacost", [result([90, 4])])])
    assert "1 without a ratio" in scatter.loss_ratio(Findings(run)).figure.texts[-1].get_text()


def test_large_ratios_leave_room_for_those_below_1():
    run = run_of([("a", "adaboost", [result([1, 9])]), ("a", "adacost", [result([90, 0])])])
    panel = scatter.loss_ratio(Findings(run)).figure.axes[0]
    heights = (panel.transData - panel.transAxes).transform([(1, 0), (1, 1), (1, 90)])[:, 1]
    assert 0 < heights[0] < 0.05
    assert 0.3 < heights[1] < heights[2] < 1


def test_figure_3_has_a_panel_for_each_overhead_but_averages_ratios():
    losses = {60: 20, 90: 40}
    cells = [("a", label, [result([losses[at], 0], at)]) for at in losses for label in "xy"]
    by_overhead = boosters.loss_by_round(Findings(run_of(cells, "fraud"))).figure.axes
    assert [panel.get_title() for panel in by_overhead] == ["a, overhead 60", "a, overhead 90"]
    (averaged,) = boosters.loss_by_round(Findings(run_of(cells, "ratio"))).figure.axes
    assert list(averaged.lines[0].get_ydata()) == [15, 0]


def test_a_runaway_bound_does_not_flatten_the_training_cost():
    fit = result([1, 1], training_cost=[4, 2], bound=[10, 1e200])
    (panel,) = boosters.training_bound(
        Findings(run_of([("a", label, [fit]) for label in "xy"]))
    ).figure.axes
    assert [list(line.get_ydata()) for line in panel.lines[:2]] == [[10, 1e200], [4, 2]]
    assert panel.get_ylim() == (0, 20)


@pytest.mark.parametrize("name", [*ROUND_BY_ROUND, "final-loss", "critical-difference"])
def test_fifteen_long_labels_fit_and_synthetic_data_is_marked(name):
    labels = {f"min-risk with hist-gradient-boosting, number {n}": 1 + n % 3 for n in range(15)}
    run = random_run(labels, ["a", "transactions " * 6], splits=2, infos=[MONTHLY])
    figure = PAINTERS[name](Findings(run)).figure
    drawn = figure.get_tightbbox(FigureCanvasAgg(figure).get_renderer())
    assert figure.bbox_inches.contains(*drawn.min)
    assert figure.bbox_inches.contains(*drawn.max)
    assert "Synthetic data: a." in " ".join(figure.texts[-1].get_text().split())


def test_large_training_costs_keep_clear_of_the_axis_name():
    fit = result([1, 1], training_cost=[4e6, 2e6], bound=[9e7, 5e7])
    figure = boosters.training_bound(
        Findings(run_of([("a", label, [fit]) for label in "xy"]))
    ).figure
    figure.draw_without_rendering()
    axis = figure.axes[0].yaxis
    name = axis.label.get_window_extent()
    assert all(tick.get_window_extent().x0 > name.x1 for tick in axis.get_ticklabels())
    assert "80M" in [tick.get_text() for tick in axis.get_ticklabels()]


def test_looks_differ_in_more_than_colour():
    assert len({(look(n)["linestyle"], look(n)["marker"]) for n in range(45)}) == 45


def test_any_text_is_drawn_without_a_warning(tmp_path):
    figure = Figure(figsize=(3, 1))
    panel = figure.add_subplot()
    for label in [r"$\nosuch{$", "_hidden", "信用卡", "карта\tქართული"]:
        panel.plot([], label=plain(label))
    assert len(panel.legend().get_texts()) == 4
    assert [path.name for path in save(figure, tmp_path / "v1.2")] == ["v1.2.png", "v1.2.pdf"]
    assert plain("信用") != plain("借记")
    assert plain("abcdefghij", 5) == "ab…ij"


def test_a_character_is_drawn_by_an_installed_font_that_has_it(tmp_path):
    # Of the fonts that come with matplotlib, only DejaVu Sans Mono has this sign.
    (family,) = set(families_for("\u2314")) - set(BUNDLED)
    figure = Figure(figsize=(1, 1))
    text = figure.text(0, 0, plain("\u2314"))
    save(figure, tmp_path / "font")
    assert (text.get_text(), text.get_fontfamily()[-1]) == ("\u2314", family)
    assert plain("\U000efffd") == r"\U000efffd"  # Unassigned, so no font has it.


def test_a_dense_scatter_makes_a_small_pdf(tmp_path):
    figure = Figure(figsize=(2, 2))
    figure.add_subplot().scatter(*np.random.default_rng(0).random((2, 20_000)))
    assert save(figure, tmp_path / "dense")[1].stat().st_size < 60_000


def footnote_of(drawing):
    return " ".join(drawing.figure.texts[-1].get_text().split())


def test_cost_curves_show_an_algorithms_own_flags_and_label_the_best_case():
    rows, chance = payments()
    fits = {"good": scored(rows, chance - 0.2, False), "never": scored(rows, chance - 2, False)}
    drawing = curves.cost_curve(Findings(run_of([("a", k, [v]) for k, v in fits.items()], "fraud")))
    good, good_best, never, never_best, _ = (
        line.get_ydata() for line in drawing.figure.axes[0].lines
    )
    flags = fits["good"].answers.flags
    assert good[[0, -1]] == pytest.approx([flags[~rows.y].mean(), 1 - flags[rows.y].mean()])
    assert never[[0, 25, -1]] == pytest.approx([0, 0.5, 1])
    np.testing.assert_allclose(good_best, never_best)
    assert "best case that it did not achieve" in footnote_of(drawing)
    assert "chosen on the test labels" in footnote_of(drawing)


def test_the_area_under_a_brier_curve_is_the_brier_score():
    rows, chance = payments(weights=np.random.default_rng(0).choice([1.0, 4], 300))
    drawing = curves.brier_curve(Findings(run_of([("a", "x", [scored(rows, chance)])], "fraud")))
    (panel,) = drawing.figure.axes
    cuts, losses = panel.lines[0].get_data()
    brier = np.average(np.square(chance - rows.y), weights=rows.weights)
    assert np.trapezoid(losses, cuts) == pytest.approx(brier, rel=0.002)
    assert losses[100] == pytest.approx(np.average((chance > 0.5) != rows.y, weights=rows.weights))
    assert panel.get_legend().get_texts()[0].get_text() == f"{brier:.4f}"


def test_loss_against_the_ratio_has_the_intervals_of_the_splits_test():
    losses = {5: [30, 40, 56], 2: [20, 24, 22]}
    cells = [("a", "x", [result(x, ratio) for x in excess]) for ratio, excess in losses.items()]
    (panel,) = overview.loss_by_cost(Findings(run_of(cells))).figure.axes
    assert panel.lines[0].get_xydata() == pytest.approx(np.array([[2, 11], [5, 21]]))
    expected = corrected_t_test([10, 12, 11], 1 / 9)
    assert panel.collections[0].get_segments()[0][:, 1] == pytest.approx(
        [expected.low, expected.high]
    )
    assert panel.get_xlabel() == "Cost ratio"
    assert overview.loss_by_cost(Findings(run_of(cells[:1]))) is None


@pytest.mark.parametrize(
    ("config", "drawn", "said"),
    [
        ({}, range(5, 12), "the best 7 of 12 algorithms."),
        ({"baseline": "m0"}, [0, *range(6, 12)], "the best 6 of 12 algorithms, and m0."),
    ],
)
def test_of_too_many_series_the_best_few_are_drawn(config, drawn, said):
    cells = [("a", f"m{n}", [result(50 - n, ratio)]) for ratio in (2, 3) for n in range(12)]
    drawing = overview.loss_by_cost(Findings(run_of(cells, config=config)))
    (legend,) = drawing.figure.legends
    assert [text.get_text() for text in legend.get_texts()] == [f"m{n}" for n in drawn]
    assert len({line.get_color() for line in drawing.figure.axes[0].lines}) == 7
    assert said in footnote_of(drawing)


def test_a_figure_that_draws_flagging_none_does_not_deny_it():
    run = scored_run()
    table = run.table.replace({"algorithm": {"blunt": "flag-none"}})
    readers = {
        (*cell[:2], cell[2].replace("blunt", "flag-none")): r for cell, r in run.readers.items()
    }
    algorithms = {"flag-none": "flag-none", "sharp": "sharp"}
    findings = Findings(replace(run, table=table, readers=readers, algorithms=algorithms))
    for paint in days.over_time, curves.cost_curve, curves.calibration, overview.final_loss:
        assert "Not drawn" not in footnote_of(paint(findings))


def test_only_the_png_has_the_title(tmp_path):
    figure = overview.final_loss(Findings(run_of(TWO_BOOSTERS))).figure
    title, shown = figure.texts[0], []
    figure.canvas.mpl_connect("draw_event", lambda event: shown.append(title.get_visible()))
    _, pdf = save(figure, tmp_path / "loss")
    assert (title.get_text(), shown[0], shown[-1]) == ("%loss by algorithm", True, False)
    height = re.search(rb"/MediaBox \[ 0 0 504 ([\d.]+) ]", pdf.read_bytes())[1]
    assert float(height) == pytest.approx(72 * (figure.get_figheight() - 0.28))
