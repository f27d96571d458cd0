PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint

run: .venv/run-installed
	$(BIN)/landuse

test: .venv/test-installed
	$(BIN)/pytest

lint: .venv/test-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/run-installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -r requirements.txt
	touch $@

.venv/test-installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -e ".[dev,spark,imagery]"
	touch $@
