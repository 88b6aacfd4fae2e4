import shutil
import subprocess
from dataclasses import replace

import pytest
from report.made_up_runs import info, random_run, result, run_of

from adacost_bench.report.analysis.roles import roles
from adacost_bench.report.findings import Findings
from adacost_bench.report.table import (
    Bold,
    Table,
    escape_latex,
    escape_markdown,
    to_html,
    to_latex,
    to_markdown,
    to_terminal,
)
from adacost_bench.report.tables.leaderboard import leaderboard
from adacost_bench.report.tables.metrics import spread_tables
from adacost_bench.report.tables.scores import difference, loss_table, pct_loss_table
from adacost_bench.report.tables.setup import choices_table
from adacost_bench.report.tables.significance import statistics_tables

SMALL = Table(
    "Title", ["Set", "Loss"], [[["中文", Bold("1.5")]], [["b", "-10.0"]]], bold_means="the best"
)
PAPER_CELLS = [
    ("a", label, [result(excess, setting)])
    for setting, losses in ((2, (40, 32, 24)), (3, (20, 28, 30)))
    for label, excess in zip(("cripper", "adaboost", "adacost"), losses, strict=True)
]


def bold_cells(table):
    return [cell for row in table.rows for cell in row if isinstance(cell, Bold)]


def test_the_main_table_has_the_papers_layout():
    table = pct_loss_table(Findings(run_of(PAPER_CELLS)))
    assert [table.header, *table.rows] == [
        ["Data set", "R", "cripper", "adaboost", "adacost", "(C-B)(%)", "(C-P)(%)"],
        ["a", "2", "20.0", "16.0", "12.0", "-4.0 (-25)", "-8.0 (-40)"],
        ["", "3", "10.0", "14.0", "15.0", "1.0 (7)", "5.0 (50)"],
        ["", "μ", "15.0", "15.0", "13.5", "-1.5 (-10.0)", "-1.5 (-10.0)"],
    ]
    assert bold_cells(table) == ["12.0", "10.0", "13.5"]
    assert "C is adacost, B is adaboost and P is cripper." in " ".join(table.notes)


def test_a_missing_cell_leaves_its_mean_empty():
    table = pct_loss_table(Findings(run_of(PAPER_CELLS[:-1], missing=["adacost at R = 3 failed."])))
    assert table.rows[-1] == ["", "μ", "15.0", "15.0", "n/a", "n/a", "n/a"]
    assert bold_cells(table) == ["12.0", "10.0", "15.0", "15.0"]
    assert "Missing: adacost at R = 3 failed." in table.notes


def test_an_empty_pct_loss_is_explained():
    run = run_of([("a", "x", [result(0, 60, reference_excess=0)])], "fraud")
    table = pct_loss_table(Findings(run))
    assert table.rows == [["a", "60", "n/a"]]
    assert "No %loss for a, overhead 60: its denominator is 0 or less." in table.notes


def test_small_losses_get_more_decimals():
    run = run_of([("a", "x", [result(0.062, None)]), ("a", "y", [result(0.088, None)])], "matrix")
    assert pct_loss_table(Findings(run)).rows == [["a", "0.031", "0.044"]]


def test_differences_at_zero():
    assert difference(1.99, 2) == "0.0 (-1)"
    assert difference(0, 0) == "0.0 (0)"
    assert difference(1, 0) == "1.0 (n/a)"


@pytest.mark.parametrize(
    ("algorithms", "expected"),
    [
        ("cripper adaboost adacost auto", ("adacost", ["adaboost", "cripper"])),
        ("s=adacost adacost", ("adacost", ["s"])),
        ("c=adacost b=adaboost bagging", ("c", ["b"])),
        ("flag-none min-risk auto", ("auto", ["min-risk"])),
        ("flag-none auto", ("auto", ["flag-none"])),
        ("flag-all csb2 adac1 adac2 adac3", ("csb2", ["adac1", "adac2"])),
        ("adaboost cripper", ("adaboost", ["cripper"])),
        ("cripper", ("cripper", [])),
    ],
)
def test_the_subject_and_its_baselines(algorithms, expected):
    entries = [entry.split("=") for entry in algorithms.split()]
    assert roles({entry[0]: entry[-1] for entry in entries}, {}) == expected


def test_adacost_is_set_against_the_adaboost_that_finds_alpha_as_it_does():
    rules = {"adaboost": "search", "matched": "estimate", "adacost": "estimate"}
    config = {"algorithms": [{"label": label, "alpha": rule} for label, rule in rules.items()]}
    names = {"adaboost": "adaboost", "matched": "adaboost", "adacost": "adacost"}
    assert roles(names, config) == ("adacost", ["matched"])


def test_choices_are_counted():
    fits = [result(1, choice=choice) for choice in ("forest", "logistic", "logistic")]
    table = choices_table(Findings(run_of([("a", "auto", fits), ("a", "x", [result(1)] * 3)])))
    assert table.rows == [
        ["a", "R = 2", "auto", "2 of 3", "logistic"],
        ["", "", "", "1 of 3", "forest"],
    ]


def test_the_statistics_state_their_assumptions():
    def notes(**changes):
        return " ".join(statistics_tables(Findings(random_run(**changes)))[0].notes)

    assert "Diebold" not in notes()
    rolling = [info("a", split_kind="rolling")]
    assert "On a: Intervals and p come from Diebold" in notes(infos=rolling)
    assert "there is no interval and no test" in notes(splits=1)


def test_each_data_set_is_worded_by_its_own_cost_model():
    cells = [("a", "x", [result(1, 2)]), ("b", "x", [result(1, 60)]), ("c", "x", [result(1, None)])]
    infos = [info("b", cost_model="fraud"), info("c", cost_model="credit")]
    table = loss_table(Findings(run_of(cells, "ratio", infos)))
    assert table.header[:2] == ["Data set", "Setting"]
    assert [row[1] for row in table.rows] == ["2", "60", ""]
    assert "On b: Money lost, in the currency of the amounts." in table.notes


def test_mean_and_spread_over_the_splits():
    losses = {"x": [12, 23, 34], "y": [45, 45, 45]}  # Savings of 0.8, 0.7 and 0.6, and of 0.5.
    cells = [("a", label, [result(loss) for loss in losses[label]]) for label in losses]
    table = spread_tables(Findings(run_of(cells)))["savings"]
    assert list(map(list, [table.header, *table.rows])) == [
        ["Algorithm", "a, R = 2"],
        ["x", "0.700 ± 0.100"],
        ["y", "0.500 ± 0.000"],
    ]
    assert bold_cells(table) == ["0.700 ± 0.100"]
    assert r"\label{tab:trial-savings-spread}" in to_latex(table)


def test_terminal():
    assert to_terminal(SMALL).splitlines() == [
        "Title",
        "",
        "Set    Loss",
        "------------",
        "中文    1.5*",
        "------------",
        "b     -10.0",
        "------------",
        "* marks the best.",
    ]
    assert "中文    \x1b[1m1.5\x1b[0m\n" in to_terminal(SMALL, bold=True)


def test_markdown():
    assert to_markdown(SMALL).splitlines()[2:] == [
        "| Set  |    Loss |",
        "| ---- | ------: |",
        "| 中文   | **1.5** |",
        "| b    |   -10.0 |",
        "",
        "- Bold marks the best.",
    ]


def test_users_text_stays_text():
    text = "<i>a|b</i>\n\x1b[31m"
    table = Table(text, [text], [[[text]]], ["1. " + text, "- x", "1.5 x"])
    assert "\x1b" not in to_terminal(table)
    assert "<i>" not in to_html(table)
    assert to_html(table).count("&lt;i&gt;a|b") == 4
    assert to_markdown(table).count(r"\<i\>a\|b\</i\> \[31m") == 4
    assert "- 1\\. \\<i" in to_markdown(table)
    assert to_markdown(table).endswith("- \\- x\n- 1.5 x\n")
    assert escape_markdown("is_fraud _a_ *b*") == r"is_fraud \_a\_ \*b\*"
    assert escape_latex(r"[5%] a_b & \x--") == r"{[}5\%{]} a\_b \& \textbackslash{}x-{}-"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_latex_compiles_and_fits_the_page(tmp_path):
    labels = dict.fromkeys([r"a_b & 5% #1 $x^2$ {~} \end", *(f"booster-{n}" for n in range(9))], 1)
    run = random_run(labels, ["[a]", "*b", "café", "d", "e", "f"], range(2, 10), splits=1)
    findings = Findings(replace(run, name="a_b #1 {é}"))
    tables = [pct_loss_table(findings), leaderboard(findings, findings.leading[:2])]
    tables += spread_tables(Findings(random_run(labels))).values()
    (tmp_path / "table.tex").write_text("".join(map(to_latex, tables)), encoding="utf-8")
    document = r"\documentclass{article}\usepackage{booktabs,graphicx}"
    document += r"\begin{document}\input{table}\end{document}"
    (tmp_path / "paper.tex").write_text(document)
    command = ["pdflatex", "-interaction=nonstopmode", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout
    assert "Overfull" not in done.stdout
    assert "too large" not in done.stdout
