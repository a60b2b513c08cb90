PYTHON ?= python3
BIN := $(if $(filter Windows_NT,$(OS)),Scripts,bin)
UV := .tools/$(BIN)/uv
RUN := $(UV) run --no-sync

.PHONY: demo test lint install peers

demo: $(UV)
	$(UV) sync --quiet --locked --inexact --no-dev
	$(RUN) benchctl run specs/ethernet.yaml --quick

test: lint
	$(RUN) pytest

lint: install
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	$(RUN) lint-imports

install: $(UV)
	$(UV) sync --quiet --locked --inexact --all-extras

# The harnesses that benchmarks/ measures benchctl against.
peers: $(UV)
	$(UV) sync --quiet --locked --inexact --all-extras --group peers

$(UV):
	$(PYTHON) -m venv .tools
	.tools/$(BIN)/python -m pip install --quiet "uv>=0.8"
