PYTHON ?= python3
BIN := .venv/bin
UV := $(shell command -v uv 2>/dev/null || echo $(BIN)/uv)
PARALLEL := -n 2 --dist loadfile --no-loadscope-reorder
QUICK := $(if $(PALATE_TEST_ALL),,-m "not long_journey")

.PHONY: run test test-postgres lint setup lock

run: setup  ## Serve the app and its workers; pass options as ARGS="--port 9000".
	$(BIN)/palate serve $(ARGS)

test: setup  ## With PALATE_TEST_ALL=1, also the long journeys and real models.
	$(BIN)/pytest $(PARALLEL) $(QUICK) $(ARGS)

test-postgres: setup  ## The same tests, on a PostgreSQL and Redis that they start themselves.
	$(BIN)/python -m tests.services $(BIN)/pytest $(PARALLEL) $(ARGS)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	DJANGO_SETTINGS_MODULE=tests.settings $(BIN)/python manage.py makemigrations --check --dry-run

setup: .venv/.installed

.venv/.installed: pyproject.toml requirements.lock
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Palate needs Python 3.11 or newer: make PYTHON=python3.11")'
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	command -v $(UV) >/dev/null || { $(BIN)/python -m ensurepip >/dev/null && $(BIN)/python -m pip install --quiet uv; }
	$(UV) pip install --quiet --compile-bytecode --python $(BIN)/python --requirement requirements.lock --editable .
	touch $@

lock:  ## Pin what pyproject.toml asks for; ARGS=--upgrade moves to the newest versions.
	$(UV) pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		--all-extras --group dev pyproject.toml --output-file requirements.lock $(ARGS)
