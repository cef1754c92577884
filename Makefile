PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: run test coverage lint generated bench

run: $(VENV)/.run  ## check this project's own journal
	@$(BIN)/agent-journal decay --format text

test: lint  ## lint, types and tests
	$(BIN)/pytest -n auto

coverage: $(VENV)/.dev  ## the tests again, for branch coverage that includes their subprocesses
	$(BIN)/coverage erase
	$(BIN)/coverage run -m pytest -n auto $(TESTS)
	$(BIN)/coverage combine --quiet
	$(BIN)/coverage report

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

generated: $(VENV)/.dev  ## write the schemas, the command reference and the man page again
	$(BIN)/python docs/generate.py

bench: $(VENV)/.dev  ## see docs/performance.md
	$(BIN)/python -m tests.benchmarks $(BENCH)

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.run: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	@touch $@

$(VENV)/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	@touch $@ $(VENV)/.run
