PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
LOWEST := $(VENV)/lowest
NEWEST := $(VENV)/newest
VERSIONS := tests/versions.txt
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check \
	$(if $(VERSIONS),--constraint $(VERSIONS))
QUICK := code formats model output read record search session check/test_decay.py \
	check/test_diff.py citations/test_about.py citations/test_moves.py rules/test_rules.py

.PHONY: run test quick newest versions lowest coverage lint generated bench clients vscode

run: $(VENV)/.run  ## check this project's own journal
	@$(BIN)/agent-journal decay --format text

test: lint  ## lint, types and tests
	$(BIN)/pytest -n auto

quick: $(VENV)/.dev  ## the tests of the core, in about a minute
	$(BIN)/pytest -n auto $(addprefix tests/,$(QUICK))

newest:  ## `make test` on the newest versions that pyproject.toml allows
	$(PYTHON) -m venv --clear $(NEWEST)
	$(MAKE) test VENV=$(NEWEST) VERSIONS=

versions: newest  ## once those pass, make them the versions that `run` and `test` install
	{ echo '# What `make run` and `make test` install. Written by `make versions`.'; \
		$(NEWEST)/bin/python -m pip freeze --exclude-editable; } >$(VERSIONS)

lowest: export PYTHONDONTWRITEBYTECODE =
lowest: $(VENV)/.dev  ## the main job and the manual's examples, on the lowest versions allowed
	$(PYTHON) -m venv --clear --without-pip $(LOWEST)
	$(BIN)/python tests/lowest_versions.py >$(LOWEST)/versions.txt
	$(BIN)/python -m pip --python $(LOWEST) install --quiet --disable-pip-version-check --no-compile \
		--requirement $(LOWEST)/versions.txt --editable . pytest pytest-datadir pytest-xdist hypothesis
	$(LOWEST)/bin/python tests/main_job.py
	$(LOWEST)/bin/pytest -n auto tests/project/test_docs.py::test_examples tests/code/test_languages.py \
		tests/check/test_watch.py::test_text_says_only_what_changed_and_ctrl_c_ends_it
	$(BIN)/python -m pip --python $(LOWEST) uninstall --quiet --yes ruamel.yaml.clib
	$(LOWEST)/bin/python tests/main_job.py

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

bench: $(VENV)/.dev  ## see docs/figures.md
	$(BIN)/python -m tests.benchmarks $(BENCH)

clients: $(VENV)/.dev  ## the real agents against a scripted model: see docs/agents.md
	$(BIN)/python -m tests.clients $(CLIENTS)

# It is packed in a copy, since the wheel takes all that lies in hooks/.
vscode:  ## pack the VS Code extension as dist/agent-journal.vsix; needs Node 22
	mkdir -p dist && cp -R hooks/vscode dist/
	cd dist/vscode && npm install --silent --ignore-scripts --no-package-lock && npm run --silent package

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

# pip holds an isolated build to no constraints, so the build's own packages are installed first.
$(VENV)/.build: pyproject.toml $(VERSIONS) | $(BIN)/python
	$(INSTALL) hatchling editables
	@touch $@

$(VENV)/.run: $(VENV)/.build
	$(INSTALL) --no-build-isolation --editable .
	@touch $@

$(VENV)/.dev: $(VENV)/.build
	$(INSTALL) --no-build-isolation --editable '.[dev]'
	@touch $@ $(VENV)/.run
