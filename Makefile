# Every target sets up what it needs in .venv/. Pick the interpreter with PYTHON=python3.12.
PYTHON ?= python3
VENV := .venv
BIN := $(abspath $(VENV))/bin
export PATH := $(BIN):$(PATH)
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python -c constraints.txt
# The tests already run one to a core.
ONE_THREAD := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1

.PHONY: demo lab test lint test-browser test-install site export outputs bench pins

demo: $(VENV)/has-package
	$(BIN)/python -m cnm_bn demo

lab: $(VENV)/has-classroom
	$(BIN)/python -m cnm_bn classroom nbs $(OPTIONS)

test: lint
	$(BIN)/python -m tools.export --check
	$(ONE_THREAD) $(BIN)/nbdev-test
	$(ONE_THREAD) $(BIN)/pytest -q -n auto --maxprocesses 4

lint: $(VENV)/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

test-browser: site
	$(BIN)/pytest -q -m browser tests/browser

# From a wheel, from a git URL, and on the oldest dependencies. One of them: INSTALLS=wheel
test-install: $(VENV)/has-dev
	$(BIN)/pytest -q -m install tests/test_install.py -k "$(INSTALLS)"

site: $(VENV)/has-dev
	$(BIN)/python -m tools.site

export: $(VENV)/has-dev
	$(BIN)/ruff format --quiet nbs
	$(BIN)/python -m tools.export

# Runs notebooks and stores their outputs: make outputs NOTEBOOKS=nbs/index.ipynb
outputs: export
	$(BIN)/python -m tools.outputs $(NOTEBOOKS)
	$(BIN)/python -m tools.export

# One topic or several: make bench TOPICS="cnm search"
bench: $(VENV)/has-bench
	$(BIN)/python -m benchmarks $(TOPICS)

pins: $(BIN)/uv
	$(BIN)/uv pip compile pyproject.toml --quiet --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate -o constraints.txt

$(BIN)/uv:
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet uv

$(VENV)/has-package: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) -e .
	touch $@

$(VENV)/has-%: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) -e '.[$*]'
	touch $@
