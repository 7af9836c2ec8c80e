PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PYTEST := $(BIN)/pytest --numprocesses 2 --dist loadfile

.PHONY: run test test-full lint bench

run: $(VENV)/.installed
	$(BIN)/dealsim run configs/quick.toml --overwrite
	$(BIN)/dealsim show outputs/quick
	$(BIN)/dealsim report outputs/quick

test: $(VENV)/.installed-dev
	$(PYTEST)

# Also computes the whole exact table, twice.
test-full: $(VENV)/.installed-dev
	DEALSIM_FULL_TESTS=1 $(PYTEST)

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# ONLY="sampling scaling" picks some of the benchmarks.
bench: $(VENV)/.installed-dev
	$(BIN)/python -m tests.benchmarks $(ONLY)

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("dealsim needs Python 3.11 or later. Name one: make run PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV) || { rm -f $@; exit 1; }

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

$(VENV)/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	@touch $@ $(VENV)/.installed
