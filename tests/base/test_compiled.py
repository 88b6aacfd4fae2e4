import os
import subprocess
import sys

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
