"""Real processes: workers, signals, a Dask cluster on loopback and a read-only install."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import joblib
import numpy as np
import psutil
import pytest
from runner import toy

import adacost_bench
from adacost_bench import config, runner
from adacost_bench.base.errors import InputError
from adacost_bench.runner import attempt, cluster
from adacost_bench.runner.plan import make_plan

pytestmark = pytest.mark.skipif(os.name != "posix", reason="Sends POSIX signals.")

TESTS, ROOT = str(Path(__file__).parents[1]), str(Path(adacost_bench.__file__).parents[1])
FOLDS = {"split": {"folds": 6}}


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture
def start(tmp_path):
    """Starts Python in a process group of its own, as a shell would."""
    started = []
    # Tests that run in a shell's background ignore Ctrl-C, and their children would too.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)

    def start(*words, cwd=tmp_path, **variables):
        environment = os.environ | {"PYTHONPATH": os.pathsep.join([ROOT, TESTS])} | variables
        log = tmp_path / f"log-{len(started)}"
        with log.open("w") as file:
            words = [sys.executable, *map(str, words)]
            process = subprocess.Popen(
                words, cwd=cwd, env=environment, stdout=file, stderr=file, process_group=0
            )
        process.log = log
        started.append(process)
        return process

    yield start
    signal.signal(signal.SIGINT, inherited)
    for process in started:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@pytest.fixture
def held_run(tmp_path, orders, start):
    """Starts a run, and waits until it has stored some jobs and both workers are in mid-job."""

    def held_run(*options):
        (orders / "hold").touch()
        path = toy.write_config(tmp_path, algorithms=toy.entry(orders), **FOLDS)
        process = start("-m", "adacost_bench", "run", path, "--out", "out", *options)

        def is_held():
            assert process.poll() is None, process.log.read_text()
            return len(toy.held_in(orders)) == 2 and toy.job_files(tmp_path / "out")

        wait_for(is_held)
        return process

    return held_run


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL], ids=["Ctrl-C", "kill -9"])
def test_a_stopped_run_leaves_no_worker_and_goes_on(tmp_path, orders, held_run, stop):
    process = held_run("--jobs", 2)
    children = psutil.Process(process.pid).children(recursive=True)
    with pytest.raises(InputError, match="Another run"):
        toy.run(tmp_path, **FOLDS)
    if stop == signal.SIGINT:
        os.killpg(process.pid, stop)  # A terminal sends it to the whole group.
        assert process.wait(60) == 130
        assert "Finished jobs are kept" in process.log.read_text()
        assert "Traceback" not in process.log.read_text()
    else:
        process.kill()
    wait_for(lambda: all(map(is_gone, children)), 30)
    (orders / "hold").unlink()
    kept = len(toy.job_files(tmp_path / "out"))
    again = toy.run(tmp_path, algorithms=toy.entry(orders), **FOLDS)
    assert 0 < again.ran == 12 - kept < 12
    assert toy.numbers(again) == toy.numbers(toy.run(tmp_path, "clean", **FOLDS))
    assert not (tmp_path / "out" / "adacost-store" / "scratch").exists()


def kill_a_worker_and_compare(tmp_path, orders, process):
    os.kill(toy.held_in(orders)[0], signal.SIGKILL)
    (orders / "hold").unlink()
    assert process.wait(120) == 0, process.log.read_text()
    assert {threads for _, threads in toy.fits_in(orders)} == {1}
    toy.run(tmp_path, "clean", report=True, **FOLDS)
    summaries = [(tmp_path / out / "summary.csv").read_bytes() for out in ("out", "clean")]
    assert summaries[0] == summaries[1]


@pytest.mark.usefixtures("short_report")
def test_a_killed_worker_changes_nothing(tmp_path, orders, held_run):
    kill_a_worker_and_compare(tmp_path, orders, held_run("--jobs", 2))


def test_a_job_that_kills_its_worker_fails_alone(tmp_path, orders):
    (orders / "die").touch()
    keys = {"cost": {"model": "ratio", "ratio": 2}, "split": {"kind": "month-pairs", "gap": 3}}
    others = ["flag-all", toy.entry()]
    outcome = toy.run(tmp_path, jobs=2, algorithms=[toy.entry(orders, "fatal"), *others], **keys)
    ((name, reason),) = outcome.failures.items()
    assert name.startswith("fatal on cards")
    assert "worker process died" in reason
    assert toy.numbers(outcome) == toy.numbers(toy.run(tmp_path, "one", algorithms=others, **keys))


def test_workers_map_the_data_and_do_not_copy_it(tmp_path):
    data = make_plan(config.load(toy.write_config(tmp_path))).data["cards"]
    joblib.dump(data, tmp_path / "data")
    mapped = attempt._mapped(tmp_path / "data")
    assert attempt._mapped(tmp_path / "data") is mapped
    for array in (mapped.dataset.X["risk"].to_numpy(), mapped.dataset.X["shop"].array.codes):
        while not isinstance(array, np.memmap):
            array = array.base
        assert Path(array.filename) == tmp_path / "data"


@pytest.fixture
def scheduler(tmp_path, start):
    """The address of a scheduler with two workers. Each has a folder of its own."""
    distributed = pytest.importorskip("distributed")
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=0, silence_logs=50, **loopback) as local:
        for name in ("one", "two"):
            (tmp_path / name).mkdir()
            start(
                *("-m", "distributed.cli.dask_worker", local.scheduler_address, "--no-nanny"),
                *("--nthreads", 1, "--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0"),
                *("--local-directory", "."),
                cwd=tmp_path / name,
            )
        yield local.scheduler_address


@pytest.mark.usefixtures("short_report")
def test_a_cluster_that_loses_a_worker_gives_the_same_bytes(tmp_path, orders, held_run, scheduler):
    process = held_run("--scheduler", scheduler)
    (tmp_path / "cards.csv").unlink()  # The workers have the data, and need no disk.
    kill_a_worker_and_compare(tmp_path, orders, process)
    assert process.pid not in toy.held_in(orders)


def test_a_scheduler_that_does_not_answer(tmp_path, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    experiment = config.load(toy.write_config(tmp_path))
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # Bound and not listening, so it refuses.
        address = f"127.0.0.1:{ours.getsockname()[1]}"
        with pytest.raises(InputError, match="No Dask scheduler answers"):
            runner.run(experiment, tmp_path / "out", scheduler=address)
    assert not (tmp_path / "out").exists()


def test_a_worker_with_other_code_stores_nothing(tmp_path):
    plan = make_plan(config.load(toy.write_config(tmp_path)))
    refused = attempt.attempt(replace(plan.jobs[0], learner="other"), plan.data["cards"])
    assert (refused.results, "differs from" in refused.failure) == ([], True)


def test_a_worker_without_a_users_class_says_so():
    refused = cluster._unpack_and_attempt("key", b"cnot_installed\nMine\n.", data=None)
    assert "cannot load the learner (No module named 'not_installed')" in refused.failure


def test_a_read_only_install_with_no_home(tmp_path, start):
    """A file stands where each cache folder would be, which stops root as well."""
    package = tmp_path / "site" / "adacost_bench"
    no_caches = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(adacost_bench.__file__).parent, package, ignore=no_caches)
    for blocked in [
        tmp_path / "home",
        *(it.parent / "__pycache__" for it in package.rglob("*.py")),
    ]:
        blocked.touch()
    before = set(package.rglob("*"))
    names = ("HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "NUMBA_CACHE_DIR", "MPLCONFIGDIR")
    process = start(
        *("-m", "adacost_bench", "run", toy.write_config(tmp_path), "--out", "out", "--jobs", 1),
        PYTHONPATH=os.pathsep.join([str(package.parent), TESTS]),
        **dict.fromkeys(names, str(tmp_path / "home" / "absent")),
    )
    assert process.wait(300) == 0, process.log.read_text()
    assert (tmp_path / "out" / "report.html").is_file()
    assert set(package.rglob("*")) == before


@pytest.mark.parametrize("words", ["run toy.yaml --jobs 1", "train toy.yaml --out m.json"])
def test_ctrl_c_inside_a_kernel_stops_the_command(words, command, tmp_path, monkeypatch):
    def fit(*_, **__):
        raise SystemError("a kernel returned with an exception set") from KeyboardInterrupt()

    monkeypatch.setattr(toy.Toy, "fit", fit)
    toy.write_config(tmp_path, cost={"model": "ratio", "ratio": 2})
    assert "Stopped." in command(words, 130).stderr


def test_a_lost_scheduler_gives_one_message(tmp_path, orders, held_run, start):
    pytest.importorskip("distributed")
    loopback = "--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0"
    file = tmp_path / "scheduler.json"
    scheduler = start(
        *("-m", "distributed.cli.dask_scheduler", "--port", 0, "--scheduler-file", file, *loopback),
        PYTHONPATH=ROOT,  # Only the workers need the toy learner.
    )
    wait_for(lambda: file.is_file() and file.read_text().endswith("}"))
    address = json.loads(file.read_text())["address"]
    for _ in range(2):
        start(
            "-m", "distributed.cli.dask_worker", address, "--no-nanny", "--nthreads", 1, *loopback
        )
    process = held_run("--scheduler", address)
    scheduler.kill()
    assert process.wait(120) == 1
    said = process.log.read_text()
    assert "Traceback" not in said
    assert "ERROR" not in said
    assert "The Dask scheduler no longer answers" in said
