# TORCH=cpu installs torch's small CPU build instead of the CUDA one.
PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install

.PHONY: run test lint bench gpu docs

run: .venv/.run
	@$(BIN)/dialtui --preset quickstart --launch

test: .venv/.dev
	$(BIN)/pytest -q -n 2 --dist loadfile

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/.run
	$(BIN)/python -m dialtui.spec.reference > docs/settings.md

# Each goes on after a missed target, and make then fails.
bench: .venv/.bench
	@missed=0; for name in step regression methods loop commands preparation workbench faults; do \
		echo "== $$name"; $(BIN)/python benchmarks/$$name.py || missed=1; done; exit $$missed

gpu: .venv/.bench .venv/.dev
	@$(BIN)/python -m dialtui.engine.hardware cuda
	@missed=0; $(BIN)/pytest -q -k cuda || missed=1; \
	for check in "step.py --rounds 1 --learners protonet" "methods.py --table1" "loop.py --checks stream"; do \
		$(BIN)/python benchmarks/$$check --device cuda || missed=1; done; exit $$missed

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
