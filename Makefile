# Needs Python 3.11 to 3.14. To choose one: make demo PYTHON=python3.12
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --disable-pip-version-check

.PHONY: demo cluster test lint install install-dev servers lock vendor reference

demo: install
	$(BIN)/viewcone demo

cluster: install-dev servers .env
	@$(BIN)/python -m deploy.cluster

.env:
	@sh deploy/write-env.sh

test: install-dev servers node_modules
	$(BIN)/pytest --no-fold-skipped --durations 15 --numprocesses 4 --dist loadfile

lint: install-dev node_modules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npx prettier --check coordinator/web "!**/vendor"
	npx biome ci --error-on-warnings
	$(BIN)/python -m tests.web.schema | npx openapi-typescript --output build/api.d.ts
	npx tsc

# Writes docs/reference from the code: run it after changing a command, a setting or a route.
reference: install
	$(BIN)/python -m docs.generate

install: .venv/installed

install-dev: .venv/installed-dev

servers:
	@sh deploy/install-servers.sh

# Pins all that .venv holds: run it after changing dependencies.
lock: | $(BIN)/pip
	$(INSTALL) --editable ".[dev]"
	$(BIN)/python -m pip freeze --exclude-editable > .venv/frozen
	{ echo '# Written by `make lock`.'; cat .venv/frozen; } > constraints.txt

# Copies the page's libraries into it: run it after changing their versions in package.json.
vendor: VENDOR := $(CURDIR)/coordinator/web/vendor
vendor: install node_modules
	cd node_modules && \
	sed '/sourceMappingURL/d' preact/dist/preact.mjs > $(VENDOR)/preact.js && \
	sed '/sourceMappingURL/d; s|"preact"|"./preact.js"|' preact/hooks/dist/hooks.mjs > $(VENDOR)/hooks.js && \
	cp htm/dist/htm.mjs $(VENDOR)/htm.js && cp uqr/dist/index.mjs $(VENDOR)/uqr.js && \
	sed '/sourceMappingURL/d' onnxruntime-web/dist/ort.wasm.bundle.min.mjs > $(VENDOR)/ort.js && \
	gzip -9n < onnxruntime-web/dist/ort-wasm-simd-threaded.wasm > $(VENDOR)/ort.wasm.gz && \
	tail -n +1 preact/LICENSE htm/LICENSE uqr/LICENSE ../.venv/lib/*/site-packages/onnxruntime/LICENSE | sed 's|\.\./.*packages/||' > $(VENDOR)/LICENSES.txt

node_modules: package-lock.json
	npm ci --no-audit --no-fund
	@touch $@

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --constraint constraints.txt --editable .
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --constraint constraints.txt --editable ".[dev]"
	@touch $@ .venv/installed

$(BIN)/pip:
	@$(PYTHON) deploy/platforms.py
	$(PYTHON) -m venv .venv
