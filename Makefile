# TORCH=cpu installs torch's small CPU build instead of the CUDA one.
PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install

.PHONY: run test lint bench docs

run: .venv/.run
	@$(BIN)/dialtui --preset quickstart --launch

test: .venv/.dev
	$(BIN)/pytest -q

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/.run
	$(BIN)/python -m dialtui.spec.reference > docs/settings.md

bench: .venv/.bench
	$(BIN)/python benchmarks/step.py
	$(BIN)/python benchmarks/data.py
	$(BIN)/python benchmarks/workbench.py
	$(BIN)/python benchmarks/faults.py

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "dialtui needs Python 3.11 or newer; name one, as in: make run PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml | $(BIN)/python
ifeq ($(TORCH),cpu)
	$(PIP) torch torchvision --index-url https://download.pytorch.org/whl/cpu
endif
	$(PIP) -e .
	@touch $@

.venv/.dev .venv/.bench: .venv/.%: .venv/.run
	$(PIP) -e '.[$*]'
	@touch $@
