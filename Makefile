# Needs Python 3.11 to 3.14. To choose one: make demo PYTHON=python3.12
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --disable-pip-version-check

.PHONY: demo cluster test lint install install-dev servers lock

demo: install
	$(BIN)/viewcone demo

cluster: install-dev servers .env
	@$(BIN)/python -m deploy.cluster

.env:
	@sh deploy/write-env.sh

test: install-dev servers
	$(BIN)/pytest --no-fold-skipped --durations 15 --numprocesses 3 --dist loadfile

lint: install-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: .venv/installed

install-dev: .venv/installed-dev

servers:
	@sh deploy/install-servers.sh

# Pins all that .venv holds: run it after changing dependencies.
lock: | $(BIN)/pip
	$(INSTALL) --editable ".[dev]"
	$(BIN)/python -m pip freeze --exclude-editable > .venv/frozen
	{ echo '# Written by `make lock`.'; cat .venv/frozen; } > constraints.txt

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --constraint constraints.txt --editable .
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --constraint constraints.txt --editable ".[dev]"
	@touch $@ .venv/installed

$(BIN)/pip:
	@$(PYTHON) deploy/platforms.py
	$(PYTHON) -m venv .venv
