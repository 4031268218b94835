ifeq ($(OS),Windows_NT)
PYTHON ?= py
BIN := .venv/Scripts
else
PYTHON ?= python3
BIN := .venv/bin
endif
UV := $(shell command -v uv 2>/dev/null || echo $(BIN)/uv)
INSTALL := $(UV) pip install --quiet --compile-bytecode --python .venv --constraint requirements.lock
PARALLEL := -n 2 --dist loadfile --no-loadscope-reorder
WITHOUT_TORCH := --ignore tests/steering
QUICK := $(if $(PALATE_TEST_ALL),,-m "not long_journey")

.PHONY: run embeddings steering test test-postgres test-steering lint setup lock environment

run: .venv/.runnable  ## Serve the app and its workers; pass options as ARGS="--port 9000".
	$(BIN)/palate serve $(ARGS)

embeddings: .venv/.runnable  ## Add the optional local model that finds topics by meaning.
	$(INSTALL) --editable '.[embeddings]'

steering: .venv/.runnable  ## Add torch, transformers and peft, for `palate steer`.
	$(INSTALL) --editable '.[steering]'

test: setup  ## With PALATE_TEST_ALL=1, also the long journeys and real models.
	$(BIN)/pytest $(PARALLEL) $(WITHOUT_TORCH) $(QUICK) $(ARGS)

test-postgres: setup  ## The same tests, on a PostgreSQL and Redis that they start themselves.
	$(BIN)/python -m tests.services $(BIN)/pytest $(PARALLEL) $(WITHOUT_TORCH) $(ARGS)

test-steering: setup steering  ## On a tiny model; with PALATE_TEST_ALL=1, also from training a real one to a vote.
	$(BIN)/pytest $(PARALLEL) $(QUICK) tests/steering $(ARGS)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	DJANGO_SETTINGS_MODULE=tests.settings $(BIN)/python manage.py makemigrations --check --dry-run

setup: .venv/.installed

# An install only adds to .venv, so either of these two may follow the other.
.venv/.runnable: pyproject.toml requirements.lock | environment
	$(INSTALL) --editable .
	touch $@

.venv/.installed: pyproject.toml requirements.lock | environment
	$(INSTALL) --editable . --group dev
	$(INSTALL) --editable '.[embeddings]' || echo "Going on without the embeddings extra, which some platforms lack."
	touch $@ .venv/.runnable

environment:
	@test -x $(BIN)/python || $(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Palate needs Python 3.11 or newer: make PYTHON=python3.11")'
	@test -x $(BIN)/python || $(PYTHON) -m venv .venv
	@command -v $(UV) >/dev/null || { $(BIN)/python -m ensurepip >/dev/null && $(BIN)/python -m pip install --quiet uv; }

lock: environment  ## Pin what pyproject.toml asks for; ARGS=--upgrade moves to the newest versions.
	$(UV) pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		--all-extras --group dev pyproject.toml --output-file requirements.lock $(ARGS)
