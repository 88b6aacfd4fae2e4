# Every target first installs the pinned packages into .venv, if they are not there yet.
PYTHON ?= python3
NEWEST_PYTHON ?= $(PYTHON)
BIN := .venv/bin
BENCH := $(BIN)/adacost-bench
INSTALLED := .venv/installed

.PHONY: demo install test lint check reproduce bench wheel versions lock

## A small real experiment, offline: a table here, and figures in build/demo.
demo: $(INSTALLED)
	$(BENCH) run demo --out build/demo

install: $(INSTALLED)

test: $(INSTALLED)
	bash tests/with_postgres.sh $(BIN)/pytest -n auto --dist worksteal

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

## Runs the check-* configs from nothing, and compares their %loss with the committed figures.
check: $(INSTALLED)
	$(call guard,check-uci)
	$(call guard,check-boolean)
	$(call guard,check-fraud)
	$(call guard,check-auto)
	@$(call guard_if_at_hand,check-dis)
	@$(call guard_if_at_hand,check-real-costs)

guard = $(BENCH) run $(1) --out build/$(1) --fresh > /dev/null && \
	$(BENCH) check build/$(1) --against results/checks/$(1)/summary.csv
guard_if_at_hand = if $(BIN)/python -c "$(AT_HAND)" $(1); then $(call guard,$(1)); \
	else echo "Skipped $(1): its data have not been downloaded."; fi
AT_HAND := import sys; from adacost_bench import config; \
	sys.exit(not all(it.at_hand() for it in config.load(sys.argv[1]).datasets))

## Everything under results/. Stop it at any time: the same command goes on.
reproduce: $(INSTALLED)
	$(BENCH) reproduce

## Speed and memory, each beside its peer. docs/performance.md says what they need.
bench: $(INSTALLED)
	$(BIN)/python benchmarks/serving.py table start
	$(BIN)/python benchmarks/ripper.py
	$(BIN)/python benchmarks/componentwise.py
	$(BIN)/python benchmarks/runner.py

## Builds the wheel, and tries it in a new environment outside the checkout.
wheel: $(INSTALLED)
	rm -rf dist
	$(BIN)/python -m build --wheel
	PYTHON=$(PYTHON) bash tests/try_install.sh dist/*.whl

## Runs the tutorial and the compatibility tests at the oldest allowed and the newest libraries.
versions: $(INSTALLED)
	bash tests/try_versions.sh lowest-direct $(BIN)/python
	bash tests/try_versions.sh highest $(NEWEST_PYTHON)

## Pins the newest versions that suit every supported Python.
lock: $(INSTALLED)
	$(BIN)/uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 \
		--fork-strategy fewest --no-header --no-annotate --quiet -o requirements.lock

$(INSTALLED): pyproject.toml requirements.lock
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -r requirements.lock
	$(BIN)/python -m pip install --quiet --no-deps -e .
	touch $@
