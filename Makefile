PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# Files start in the order that tests/conftest.py gives them.
PYTEST := $(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

.PHONY: run test test-bounds test-oldest test-network test-full coverage lint bench images

run: $(VENV)/.installed
	$(BIN)/dealsim run configs/quick.toml --overwrite
	$(BIN)/dealsim show outputs/quick
	$(BIN)/dealsim report outputs/quick

test: $(VENV)/.installed-dev
	$(PYTEST)

# The kernels' tests again, with every index, vector load and vector store checked.
test-bounds: $(VENV)/.installed-dev
	NUMBA_BOUNDSCHECK=1 $(PYTEST) tests/native tests/poker tests/cashout tests/evidence tests/inputs/rooms

# The oldest versions that pyproject.toml allows, in a venv of their own, against those of the usual one.
# They have no wheels for a Python after 3.12.
test-oldest: $(VENV)/.installed
	$(PYTHON) -m venv --clear $(VENV)/oldest
	$(VENV)/oldest/bin/python -m pip install --quiet --editable . pytest hypothesis duckdb polars \
		$$(sed -n 's/^    "\([^">]*\)>=\([0-9.]*\).*/\1==\2/p' pyproject.toml)
	DEALSIM_NEWEST_PYTHON=$(abspath $(BIN))/python $(VENV)/oldest/bin/pytest -m "" \
		tests/runner/ray/test_loopback.py tests/runner/test_oldest_versions.py tests/test_docs.py

# A head and two nodes on a network of their own, through a partition and a killed node. Linux only.
test-network: $(VENV)/.installed-dev
	DEALSIM_NETWORK_TESTS=1 unshare --map-root-user --net --pid --fork --mount-proc --kill-child \
		$(BIN)/pytest tests/runner/ray/test_network.py

# A line of a kernel counts when it is compiled, so the cache starts empty.
coverage: $(VENV)/.installed-dev
	cache=$$(mktemp -d); trap 'rm -rf "$$cache"' EXIT; \
	NUMBA_JIT_COVERAGE=1 NUMBA_CACHE_DIR=$$cache $(PYTEST) --cov --cov-report=term-missing:skip-covered

# Also the tests that are marked slow. Most take both cores, so they run one at a time.
test-full: test
	$(BIN)/pytest -m slow

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32
	$(BIN)/lint-imports

# ONLY="sampling edge" picks some of the benchmarks, and ROUNDS=3 shortens them.
bench: $(VENV)/.installed-dev
	$(BIN)/python -m tests.benchmarks $(ONLY)

# Redraws the manual's pictures. It takes some minutes, most of them for the edge.
images: $(VENV)/.installed
	set -e; work=$$(mktemp -d); trap 'rm -rf "$$work"' EXIT; \
	sed -n '/^# calling.toml/,/^```/p' docs/researcher-walkthrough.md | sed '$$d' > $$work/calling.toml; \
	for job in docs/images/readme.toml configs/edge.toml $$work/calling.toml; do \
		$(BIN)/dealsim run $$job --output $$work/output --overwrite; \
		$(BIN)/dealsim report $$work/output --figures $$work; \
	done; \
	cp $$work/holdem-heat-map-6.png docs/images/heat-map.png; \
	cp $$work/breakdown-bars-holdem-1.png docs/images/breakdown.png; \
	cp $$work/audit-evidence.png docs/images/audit.png; \
	cp $$work/edge-means.png docs/images/edge.png; \
	cp $$work/holdem-heat-map-2.png docs/images/calling.png

$(BIN)/python:
	@$(PYTHON) -c 'import sys; (3, 11) <= sys.version_info < (3, 15) or sys.exit("dealsim needs Python 3.11 to 3.14. Name one: make run PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV) || { rm -f $@; exit 1; }

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

$(VENV)/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	@touch $@ $(VENV)/.installed
