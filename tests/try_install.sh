#!/usr/bin/env bash
# Installs a wheel or a git URL into a new environment outside the checkout, with no extras.
# Then it runs a shipped config and the tutorial's commands from an empty folder.
set -euo pipefail

checkout="$(cd "$(dirname "$0")/.." && pwd)"
scratch="$(mktemp -d)"
trap 'rm -rf "$scratch"' EXIT

"${PYTHON:-python3}" -m venv "$scratch/env"
export PATH="$scratch/env/bin:$PATH"
python -m pip install --quiet --constraint "$checkout/requirements.lock" "$1"

mkdir "$scratch/empty"
cd "$scratch/empty"
adacost-bench run demo
test -s results/demo/loss-ratio.png
# The tutorial's last part needs a config that the reader edits.
sed -n '/^## Choose among/q; /^```sh/,/^```$/{/^```/!p;}' "$checkout/docs/tutorial.md" |
  bash -euo pipefail > /dev/null
test -s alerts.csv
echo "$1 installs, and runs the demo and the tutorial."
