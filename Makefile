PYTHON ?= python3
BIN := $(if $(filter Windows_NT,$(OS)),Scripts,bin)
UV := .tools/$(BIN)/uv
RUN := $(UV) run --no-sync
# Every trial starts an interpreter, which must not have to compile what it imports.
COMPILE := $(RUN) python -m compileall -qq bench_spec core plugins reports tui || true

.PHONY: demo test test-windows lint install peers

demo: $(UV)
	$(UV) sync --quiet --locked --inexact --no-dev
	@$(COMPILE)
	$(RUN) benchctl run specs/ethernet.yaml --quick

# Three fill two cores, since many tests wait for a stream or a process.
test: lint
	$(RUN) pytest --numprocesses 3 --dist loadfile

# With a Windows Python under Wine, which the first call sets up. Times under Wine mean nothing.
test-windows: install
	scripts/wine.sh -m pytest --numprocesses 2 --dist worksteal tests/bench_spec tests/worker \
	  tests/core/test_store.py tests/plugins/command tests/plugins/calls tests/windows
	$(RUN) mypy --platform win32 --cache-dir .mypy_cache/win32
	$(RUN) mypy --platform darwin --cache-dir .mypy_cache/darwin

lint: install
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	$(RUN) lint-imports

install: $(UV)
	$(UV) sync --quiet --locked --inexact --all-extras
	@$(COMPILE)

# The harnesses that benchmarks/ measures benchctl against.
peers: $(UV)
	$(UV) sync --quiet --locked --inexact --all-extras --group peers
	@$(COMPILE)

$(UV):
	$(PYTHON) -m venv .tools
	.tools/$(BIN)/python -m pip install --quiet "uv>=0.8"
