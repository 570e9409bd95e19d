PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: run test lint docs bench

run: .venv/installed
	$(BIN)/merflow run --configfile config/config.yaml

test: lint
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses 3 --dist loadfile --no-loadscope-reorder

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile rules

docs: .venv/installed
	$(BIN)/python docs/generate.py

bench: .venv/installed-bench
	$(BIN)/python benchmarks/run.py $(CASES)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[dev]'
	touch $@ .venv/installed

.venv/installed-bench: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[bench]'
	touch $@ .venv/installed
