"""A change reruns what it touches, and gives the numbers of a run from nothing."""

import ast
import shutil
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from runner import toy

from adacost_bench import config, runner
from adacost_bench.runner import code_digest, fingerprint
from adacost_bench.runner.plan import make_plan
from adacost_bench.runner.scoring import score_split


def ratios(*values):
    return {"model": "ratio", "ratio": list(values)}


@pytest.mark.parametrize(
    ("change", "reruns"),
    [
        ({}, 0),
        ({"name": "other"}, 0),
        ({"algorithms": toy.entry(label="renamed")}, 0),
        ({"algorithms": [toy.entry(), toy.entry(label="twin")]}, 0),
        ({"datasets": toy.CARDS | {"label": "renamed"}}, 0),
        ({"cost": ratios(5)}, 0),
        ({"cost": ratios(9, 5, 2)}, 3),
        ({"algorithms": ["flag-all", toy.entry()]}, 3),
        ({"datasets": ["wpbc", toy.CARDS]}, 6),
        ({"datasets": toy.CARDS | {"drop": "shop"}}, 6),
        ({"algorithms": toy.entry() | {"alpha": "estimate"}}, 6),
        ({"rounds": 2}, 6),
        ({"seed": 1}, 6),
        ({"budget": {"flags": 3, "per": "day"}}, 6),
    ],
)
def test_a_changed_config(tmp_path, change, reruns):
    assert toy.run(tmp_path).ran == 6
    again = toy.run(tmp_path, **change)
    assert again.ran == reruns
    assert toy.numbers(again) == toy.numbers(toy.run(tmp_path, "clean", **change))


def test_each_budget_has_keys_of_its_own(tmp_path):
    budgets = [None, {"flags": 3, "per": "day"}, {"flags": 4, "per": "day"}, {"share": 0.1}]
    budgets.append({"flags": 3, "per": "week"})
    configs = (toy.write_config(tmp_path, **{"budget": b} if b else {}) for b in budgets)
    keys = [job.key for path in configs for job in make_plan(config.load(path)).jobs]
    assert len(set(keys)) == len(keys) == 6 * len(budgets)


def test_the_budget_is_in_the_key_even_where_the_allowances_are_equal(tmp_path):
    def spec(flags):
        path = toy.write_config(tmp_path, budget={"flags": flags, "per": "day"})
        return replace(make_plan(config.load(path)).jobs[0].spec, allowances=())

    assert fingerprint.of_settings(spec(3)) == fingerprint.of_settings(spec(3))
    assert fingerprint.of_settings(spec(3)) != fingerprint.of_settings(spec(4))


def test_a_moved_folder_reruns_nothing(tmp_path):
    (tmp_path / "here").mkdir()
    toy.run(tmp_path / "here")
    assert toy.run((tmp_path / "here").rename(tmp_path / "there")).ran == 0


def test_a_file_saved_another_way_reruns_nothing(tmp_path):
    toy.run(tmp_path)
    toy.cards().to_csv(
        tmp_path / "cards.csv", index=False, sep=";", encoding="utf-8-sig", decimal=","
    )
    (tmp_path / "cards.csv").rename(tmp_path / "saved.csv")
    assert toy.run(tmp_path, datasets=toy.CARDS | {"file": "saved.csv", "decimal": ","}).ran == 0


@pytest.mark.parametrize(
    ("column", "value"), [("risk", 9), ("shop", "new"), ("fraud", 1), ("day", "2024-01-16")]
)
def test_an_edited_cell_reruns_the_splits_that_hold_it(tmp_path, column, value):
    keys = {"split": {"kind": "month-pairs", "gap": 1}, "cost": ratios(2)}
    assert toy.run(tmp_path, **keys).ran == 3
    edited = toy.cards()
    edited.loc[4, column] = value  # In January, which only the first pair has.
    edited.to_csv(tmp_path / "cards.csv", index=False)
    again = toy.run(tmp_path, **keys)
    assert again.ran == 1
    assert toy.numbers(again) == toy.numbers(toy.run(tmp_path, "clean", **keys))


def test_all_algorithms_and_settings_share_a_split_and_its_seed(tmp_path):
    experiment = config.load(toy.write_config(tmp_path, algorithms=["adaboost", "adacost"]))
    seeds = {(job.split, job.spec.estimator.random_state) for job in make_plan(experiment).jobs}
    assert len(seeds) == len({seed for _, seed in seeds}) == 3


def test_a_part_of_an_experiment_has_the_keys_of_the_whole(tmp_path):
    whole = config.load(toy.write_config(tmp_path, datasets=["crx", "wpbc"]))

    def keys(experiment):
        return {job.key for job in make_plan(experiment).jobs if job.dataset == "wpbc"}

    assert keys(whole.only(datasets=["wpbc"])) == keys(whole)
    assert keys(replace(whole, seed=1)).isdisjoint(keys(whole))


@pytest.mark.parametrize(
    "damage",
    [
        lambda content, other: b"",
        lambda content, other: content[: len(content) // 2],
        lambda content, other: content.replace(b'"test_rows":4', b'"test_rows":5'),
        lambda content, other: content.replace(b'"format": ', b'"format": 9'),
        lambda content, other: b"\xff\x00" * 50,
        lambda content, other: other,
    ],
)
def test_a_damaged_job_file_is_run_again(tmp_path, caplog, damage):
    clean = toy.run(tmp_path)
    first, second, *_ = toy.job_files(tmp_path / "out")
    first.write_bytes(damage(first.read_bytes(), second.read_bytes()))
    again = toy.run(tmp_path)
    assert (again.ran, toy.numbers(again)) == (1, toy.numbers(clean))
    assert "is damaged" in caplog.text


@pytest.mark.parametrize("at", [0, 60, -30])
def test_a_job_whose_answers_are_damaged_is_run_again(tmp_path, caplog, at):
    toy.run(tmp_path)
    answers = toy.job_files(tmp_path / "out")[0].with_suffix(".zip")
    whole = answers.read_bytes()
    damaged = bytearray(whole)
    damaged[at] ^= 1
    answers.write_bytes(damaged)
    assert toy.run(tmp_path).ran == 1
    assert answers.read_bytes() == whole
    assert f"{answers.name} is damaged" in caplog.text


def test_a_failed_job_is_named_not_kept_and_stops_no_other(tmp_path, orders):
    keys = {"algorithms": [toy.entry(orders, "frail"), toy.entry()]}
    (orders / "fail").touch()
    first = toy.run(tmp_path, **keys)
    assert first.failures["frail on cards, ratio 5, fold 2"] == "RuntimeError: told to fail"
    assert (len(first.failures), first.complete) == (6, False)
    assert set(first.run.table["algorithm"]) == {"toy"}
    assert "told to fail" in first.run.missing[0]
    log = tmp_path / "out" / "adacost-store" / "failures.txt"
    assert "Traceback" in log.read_text()
    (orders / "fail").unlink()
    second = toy.run(tmp_path, **keys)
    assert (second.ran, second.complete, log.exists()) == (6, True, False)


def test_a_learners_warning_is_told_once(tmp_path, orders, caplog):
    (orders / "warn").touch()
    assert toy.run(tmp_path, algorithms=toy.entry(orders)).complete
    assert caplog.text.count("toy warned in 6 of its jobs: UserWarning: told to warn") == 1


def test_progress_counts_the_jobs_that_were_lacking(tmp_path):
    toy.run(tmp_path, cost=ratios(2))
    calls = []
    experiment = config.load(toy.write_config(tmp_path))
    runner.run(
        experiment, tmp_path / "out", jobs=1, report=False, progress=lambda *it: calls.append(it)
    )
    assert calls == [(0, 3), (1, 3), (2, 3), (3, 3)]


def test_slow_and_quick_jobs_are_mixed_so_that_the_pace_is_even(tmp_path, orders):
    fits = []
    keys = {"algorithms": [toy.entry(), toy.entry(orders, "slow")]}
    (orders / "fits").touch()

    def count_fits(done, total):
        fits.append(len(toy.fits_in(orders)))

    experiment = config.load(toy.write_config(tmp_path, **keys))
    runner.run(experiment, tmp_path / "out", jobs=1, report=False, progress=count_fits)
    assert fits[::2] == [0, 1, 2, 3, 4, 5, 6]


@pytest.fixture
def key_after(tmp_path, monkeypatch):
    """An algorithm's fingerprint, as if a text had been added to one of the package's modules."""
    real = code_digest.source_file

    def forget():
        for cached in (code_digest.code_digest, code_digest._installed):
            cached.cache_clear()

    def key_after(algorithm, module="", edit=lambda text: text):
        def source_file(name):
            if name != module:
                return real(name)
            copy = shutil.copy(real(name), tmp_path / real(name).name)
            copy.write_text(edit(copy.read_text("utf-8")), "utf-8")
            return copy

        forget()
        monkeypatch.setattr(code_digest, "source_file", source_file)
        experiment = config.load(toy.write_config(tmp_path, algorithms=algorithm))
        (spec,) = experiment.algorithms
        return fingerprint.of_learner(spec.algorithm, experiment.estimator(spec, 0))

    yield key_after
    forget()


@pytest.mark.parametrize(
    ("algorithm", "module", "reruns"),
    [
        ("adacost", "learners.ripper.grow", True),
        ("adacost", "learners.boosting.loop", True),
        ("adacost", "runner.scoring", True),
        ("adacost", "costs", True),
        ("adacost", "learners.componentwise", False),
        ("adacost", "learners.minimum_risk", False),
        ("adacost", "algorithms", False),
        ("adacost", "policies.by_score", True),
        ("adacost", "scorers.votes", True),
        ("adacost", "model.model", True),
        ("adacost", "losses.result", True),
        ("adacost", "report.summary", False),
        ("adacost", "config.reader", False),
        ("adacost", "runner.run", False),
        ("cwb", "learners.componentwise", True),
        ("cwb", "learners.ripper.grow", False),
        ("auto", "learners.calibration", True),
        ({"name": "min-risk", "learner": "cwb"}, "learners.componentwise", True),
    ],
)
def test_edited_code_reruns_its_own_learner(key_after, algorithm, module, reruns):
    edited = key_after(algorithm, f"adacost_bench.{module}", lambda text: text + "\nEDITED = 1\n")
    assert (edited != key_after(algorithm)) == reruns


def our_modules_in_a_key(*roots):
    names = code_digest.modules_behind(frozenset({"adacost_bench.runner.scoring", *roots}))
    return {name.removeprefix("adacost_bench.") for name in names}


def test_no_reader_of_files_is_in_a_key():
    counted = our_modules_in_a_key("adacost_bench.learners.auto")
    readers = ("tables.formats", "datasets.user_file", "config", "model.reasons", "model.sql")
    assert [name for name in counted if name.startswith(readers)] == []
    assert "tables.features" in counted


@pytest.mark.parametrize("algorithm", ["adacost", {"name": "min-risk", "learner": "logistic"}])
def test_all_code_that_a_job_runs_is_in_its_key(algorithm, tmp_path, monkeypatch):
    keys = {"datasets": toy.CARDS | {"history": "shop", "label_delay": "1d"}}
    keys |= {"algorithms": algorithm, "budget": {"flags": 3, "per": "day"}}
    roots, real = set(), fingerprint.code_digest
    monkeypatch.setattr(fingerprint, "code_digest", lambda own: roots.update(own) or real(own))
    plan = make_plan(config.load(toy.write_config(tmp_path, split={"kind": "month-pairs"}, **keys)))
    job, data, called = plan.jobs[0], plan.data["cards"], set()
    rows = data.rows_of(job.split)
    score_split(job.spec, rows)  # So that no import or compilation is traced.
    sys.setprofile(lambda frame, *_: called.add(frame.f_globals.get("__name__", "")))
    try:
        score_split(job.spec, rows)
    finally:
        sys.setprofile(None)
    ours = {name.removeprefix("adacost_bench.") for name in called if "adacost_bench." in name}
    assert "model.fitting" in ours
    # A job notes in its model's schema how to read later files, and then reads none. It
    # asks a booster for `policy` and `shares_fit`, whose values are in the key.
    assert ours - our_modules_in_a_key(*roots) <= {"tables.schema", "algorithms.boosters"}


def test_two_threads_never_parse_at_once(tmp_path, monkeypatch):
    """A Dask worker checks each job's code in that job's thread."""
    parse, inside, most = ast.parse, [], []

    def slow_parse(source):
        inside.append(source)
        time.sleep(0.02)
        most.append(len(inside))
        inside.pop()
        return parse(source)

    names = [f"threaded_{number}" for number in range(4)]
    for name in names:
        (tmp_path / f"{name}.py").write_text("")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(ast, "parse", slow_parse)
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(code_digest.code_digest, [frozenset({name}) for name in names]))
    assert most == [1] * 4


def test_comments_docstrings_and_layout_rerun_nothing(key_after):
    def reword(text):
        return "# A remark.\n" + ast.unparse(ast.parse(text.replace('"""', '"""Reworded. ', 1)))

    assert key_after("adacost", "adacost_bench.costs", reword) == key_after("adacost")


def test_a_users_learner_is_known_by_its_source(key_after):
    edited = key_after(toy.entry(), "runner.toy", lambda text: text.replace("> self.cut_", "> 0"))
    assert edited != key_after(toy.entry())


def test_a_librarys_learner_is_known_by_its_version(key_after, monkeypatch):
    stumps = {"name": "adacost", "learner": "stump"}
    before = key_after(stumps)
    monkeypatch.setattr(code_digest, "library_version", lambda top: "99")
    assert key_after(stumps) != before


def test_the_order_of_cost_settings_changes_no_key(tmp_path):
    keys = {"algorithms": ["flag-all", toy.entry()]}
    first = toy.run(tmp_path, cost=ratios(2, 5), **keys)
    again = toy.run(tmp_path, cost=ratios(5, 2), **keys)
    assert again.ran == 0
    assert sorted(toy.numbers(again).splitlines()) == sorted(toy.numbers(first).splitlines())


def test_a_finished_job_is_taken_from_another_folder(tmp_path):
    first = toy.run(tmp_path, cost=ratios(2))
    experiment = config.load(toy.write_config(tmp_path))
    reusing = runner.run(experiment, tmp_path / "b", jobs=1, report=False, reuse=[tmp_path / "out"])
    assert (first.ran, reusing.ran) == (3, 3)
    assert toy.numbers(reusing) == toy.numbers(toy.run(tmp_path, "clean"))


def test_a_new_module_that_scoring_imports_counts(key_after, tmp_path, monkeypatch):
    new, real = "adacost_bench.anywhere.helper", code_digest.source_file

    def key_with(text):
        (path := tmp_path / f"helper_{len(text)}.py").write_text(text)
        scoring = tmp_path / "scoring.py"
        scoring.write_text(real("adacost_bench.runner.scoring").read_text() + f"import {new}\n")
        files = {new: path, "adacost_bench.runner.scoring": scoring}
        monkeypatch.setattr(code_digest, "source_file", lambda it: files.get(it) or real(it))
        code_digest.code_digest.cache_clear()
        experiment = config.load(toy.write_config(tmp_path))
        return {job.key for job in make_plan(experiment).jobs}

    assert key_with("LIMIT = 1").isdisjoint(key_with("LIMIT = 10"))
    assert key_with("LIMIT = 1") == key_with("LIMIT = 1  # A remark.")


@pytest.mark.parametrize("edited", ["homemade/model.py", "homemade/parts.py", "helpers/rule.py"])
def test_a_users_learner_in_site_packages_is_known_by_its_source(edited, tmp_path, monkeypatch):
    site = tmp_path / "site-packages"
    sources = {
        "homemade/__init__.py": "",
        "homemade/model.py": "import helpers.rule\nfrom . import parts\n",
        "homemade/parts.py": "",
        "helpers/__init__.py": "",
        "helpers/rule.py": "",
    }
    for name, text in sources.items():
        (site / name).parent.mkdir(parents=True, exist_ok=True)
        (site / name).write_text(text)
    monkeypatch.syspath_prepend(site)

    def digest():
        for cached in code_digest.code_digest, code_digest._parsed, code_digest._installed:
            cached.cache_clear()
        return code_digest.code_digest(frozenset({"homemade.model"}))

    before = digest()
    assert digest() == before
    (site / edited).write_text(sources[edited] + "LIMIT = 2\n")
    assert digest() != before
