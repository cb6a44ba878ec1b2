PYTHON ?= python3
UV := .tools/bin/uv
BIN := .venv/bin
# The workers fill the cores, so more threads would only spin. The tests start many processes, which need the bytecode.
PYTEST := OMP_NUM_THREADS=1 PYTHONDONTWRITEBYTECODE= $(BIN)/pytest -n 3 --dist worksteal

.PHONY: install harnesses run check test lint bench

install: .venv/.installed

# Inspect and lm-evaluation-harness, apart from our own packages. One test needs them, and is skipped without.
harnesses: | $(UV)
	$(UV) venv --quiet --allow-existing --python $(PYTHON) .harnesses
	$(UV) pip install --quiet --python .harnesses/bin/python inspect-ai==0.3.298 openai "lm-eval[api]==0.4.13"

run: install
	$(BIN)/chiaroscuro build -p demo --scenes 5

# The linters and the quick tests. `make test` is the whole suite.
check: lint
	$(PYTEST) -m "not slow"

test: install
	$(PYTEST)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy -p chiaroscuro
	$(BIN)/lint-imports --no-cache

# The benchmarks use the simulated endpoint from tests/.
bench: install
	PYTHONPATH=tests $(BIN)/python benchmarks/building.py
	PYTHONPATH=tests $(BIN)/python benchmarks/checking.py
	PYTHONPATH=tests $(BIN)/python benchmarks/ingesting.py
	PYTHONPATH=tests $(BIN)/python benchmarks/steering.py
	PYTHONPATH=tests $(BIN)/python benchmarks/sheets.py
	PYTHONPATH=tests $(BIN)/python benchmarks/secrecy.py
	PYTHONPATH=tests $(BIN)/python benchmarks/calibration.py

$(UV):
	$(PYTHON) -m venv .tools
	.tools/bin/pip install --quiet uv

.venv/.installed: pyproject.toml uv.lock | $(UV)
	$(UV) sync --frozen --inexact --python $(PYTHON)
	touch $@
