#!/usr/bin/env bash
# Runs the tutorial and the compatibility tests in a new environment, with other versions than the
# locked ones: `highest` for the newest that resolve, or `lowest-direct` for the oldest allowed.
# The second argument is the Python to use.
set -euo pipefail
cd "$(dirname "$0")/.."

scratch="$(mktemp -d)"
trap 'rm -rf "$scratch"' EXIT
export NUMBA_CACHE_DIR="$scratch/kernels" UV_SYSTEM_CERTS=1

.venv/bin/uv venv --quiet --python "$2" "$scratch/env"
install=(.venv/bin/uv pip install --quiet --python "$scratch/env")
"${install[@]}" --resolution "$1" --editable ".[parquet,xlsx]"
"${install[@]}" hypothesis pytest pytest-xdist

"$scratch/env/bin/python" -c "import sys, sklearn; print(sys.version, 'with', sklearn.__version__)"
# Old libraries warn about one another, which is no fault of ours. New ones must not warn at all.
warnings=$([ "$1" = highest ] && echo error || echo ignore)
"$scratch/env/bin/pytest" -q -n auto -W "$warnings" -p no:cacheprovider \
  tests/compat tests/test_tutorial.py
