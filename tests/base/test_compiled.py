import os
import subprocess
import sys

import numpy as np
import pytest
from numba.core import caching

from adacost_bench.base.compiled import Kernel

SCRIPT = """
import sys
from adacost_bench.base.compiled import kernel, scoring_kernel

@kernel
def double(number):
    return 2 * number

@scoring_kernel(lambda count: count)
def total(count):
    found = 0
    for number in range(count):
        found += double(number)
    return found

for count in 10, 100_000, 100_000:
    print(total(count) == count * (count - 1), "numba" in sys.modules)
"""


def test_numba_is_loaded_only_once_there_has_been_enough_work(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    settings = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    said = subprocess.check_output(
        [sys.executable, tmp_path / "script.py"], env=settings, text=True
    )
    assert said.splitlines() == ["True False", "True False", "True True"]


def doubled(number):
    return 2 * number


@pytest.fixture
def fresh_kernel(tmp_path, monkeypatch):
    """Each call gives the kernel as a new process would find it."""
    monkeypatch.setattr(caching.config, "CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(caching.config, "CACHE_LOCATOR_CLASSES", "", raising=False)

    def fresh():
        doubled.__qualname__ = "doubled"
        return Kernel(doubled)

    return fresh


@pytest.mark.parametrize("files", ["*.nbi", "*.nbc"])
@pytest.mark.parametrize(
    "damage", [lambda data: data[:40], lambda data: data[:150] + bytes(60) + data[210:]]
)
def test_a_damaged_cache_is_mended(files, damage, fresh_kernel, tmp_path):
    fresh_kernel()(1)
    (path,) = tmp_path.rglob(files)
    path.write_bytes(damage(path.read_bytes()))
    for hits in 0, 1:
        kernel = fresh_kernel()
        assert (kernel(4), len(kernel.compiled.stats.cache_hits)) == (8, hits)


def test_a_full_disk_stops_nothing(fresh_kernel, monkeypatch):
    def no_space(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(caching.IndexDataCacheFile, "_open_for_write", no_space)
    assert fresh_kernel()(4) == 8


def test_with_the_compiler_switched_off_the_models_are_the_same(capsys):
    script = """
import numpy as np
import adacost_bench as bench
X = np.random.default_rng(0).integers(0, 9, (30, 2))
for model in (
    bench.RipperClassifier(random_state=0),
    bench.ComponentwiseClassifier(3),
    bench.GradientBoostedClassifier(10, cv=2),
    bench.AdditiveClassifier(pairs=1, max_bins=4, cv=2),
):
    print(*model.fit(X, X[:, 0] > 5).predict_proba(X)[:, 1])
"""
    settings = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    interpreted = subprocess.check_output([sys.executable, "-c", script], env=settings).split()
    exec(script)
    compiled = capsys.readouterr().out.split()
    assert np.array(interpreted, float) == pytest.approx(np.array(compiled, float))
