import os
import subprocess
import sys

IMPORT = "from adacost_bench.base.compiled import kernel\n"
INNER = IMPORT + "@kernel\ndef inner():\n    return {}\n"
OUTER = IMPORT + "from inner import inner\n@kernel\ndef outer():\n    return inner()\n"
CALL = "from outer import outer; print(outer(), len(outer.compiled.stats.cache_hits))"


def test_the_cache_is_used_until_a_kernel_in_another_file_changes(tmp_path):
    def answer_and_hits():
        command = [sys.executable, "-B", "-c", CALL]
        settings = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        return subprocess.check_output(command, cwd=tmp_path, env=settings, text=True).split()

    (tmp_path / "outer.py").write_text(OUTER)
    (tmp_path / "inner.py").write_text(INNER.format(1))
    assert answer_and_hits() == ["1", "0"]
    assert answer_and_hits() == ["1", "1"]
    (tmp_path / "inner.py").write_text(INNER.format(2))
    assert answer_and_hits() == ["2", "0"]
