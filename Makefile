# Needs only Python 3.11 or later and make. Each target creates the environment if it is missing.

PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt
TESTS ?= tests

.PHONY: demo test test-2026 benchmark lint format check-installs constraints

demo: $(VENV)/has-kgcluster
	$(BIN)/kgcluster demo

test: $(VENV)/has-dev-tools
	$(BIN)/pytest $(TESTS)

# The same suite on the newest Neo4j.
test-2026: $(VENV)/has-dev-tools
	KGCLUSTER_NEO4J=2026.08 $(BIN)/pytest $(TESTS)

# ARGS takes jobs and options, as in ARGS='load --seed 1'.
benchmark: | $(BIN)/python
	$(INSTALL) -e '.[benchmarks]'
	$(BIN)/python benchmarks/speed $(ARGS)

lint: $(VENV)/has-dev-tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict -p kgcluster
	$(BIN)/lint-imports

format: $(VENV)/has-dev-tools
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

# Runs the demo from a wheel, an sdist and a git URL, on each interpreter in PYTHONS.
PYTHONS ?= $(PYTHON)
check-installs:
	tests/packaging/check_installs.sh $(PYTHONS)

# Pins what is installed now. Run it on the oldest supported Python.
constraints: $(VENV)/has-dev-tools
	$(BIN)/python -m pip freeze --exclude-editable > constraints.txt

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/has-kgcluster: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) -e .
	touch $@

$(VENV)/has-dev-tools: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) -e '.[dev]'
	touch $@ $(VENV)/has-kgcluster
