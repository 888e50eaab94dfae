# `make demo` and `make test` each set up .venv if it is missing or out of date.
PYTHON ?= python3
VENV ?= .venv
export PATH := $(abspath $(VENV))/bin:$(abspath $(VENV))/tools/bin:$(PATH)

.PHONY: demo test lint format programs wheel clean

demo: $(VENV)/.installed
	$(VENV)/bin/slotfill demo

test: lint programs
	$(VENV)/bin/pytest $(ARGS)

lint: $(VENV)/.installed-dev
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/lint-imports
	$(VENV)/bin/mypy

format: $(VENV)/.installed-dev
	$(VENV)/bin/ruff check --fix-only .
	$(VENV)/bin/ruff format .

# Redis, Chromium and Compose, which the tests drive.
programs: $(VENV)/.installed-dev
	sh .ci/install-programs $(abspath $(VENV))/tools

wheel: $(VENV)/bin/pip
	$(VENV)/bin/pip wheel --no-deps --wheel-dir dist .

clean:
	rm -rf $(VENV) dist .hypothesis .import_linter_cache .mypy_cache .pytest_cache .ruff_cache

$(VENV)/bin/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(VENV)/bin/pip
	$(VENV)/bin/pip install --editable .
	touch $@

$(VENV)/.installed-dev: pyproject.toml | $(VENV)/bin/pip
	$(VENV)/bin/pip install --editable '.[dev]'
	touch $@ $(VENV)/.installed
