PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

FROM ?= wheel

.PHONY: demo test test-install test-versions test-conda-r test-debian lint calibrate docs generate

demo: $(VENV)/.installed
	$(BIN)/pymdr explore all_leukemia -o demo/explore
	$(BIN)/pymdr differential-genes golub --labels class -o demo/genes

test: $(VENV)/.installed-dev
	@sh tools/system-packages.sh
	@if command -v Rscript >/dev/null; then $(BIN)/python -c "from pymdr.r.install import ensure_rpy2; ensure_rpy2()"; fi
	sh tools/check-r.sh $(BIN)/python
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

test-install: $(VENV)/.installed-dev
	sh tools/check-install.sh $(BIN)/python $(FROM)

test-versions: $(VENV)/.installed-dev
	sh tools/check-versions.sh $(BIN)/uv oldest newest

calibrate: $(VENV)/.installed-dev
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/python reproduce/calibrate.py

docs: $(VENV)/.installed-dev
	$(BIN)/mkdocs build --quiet

test-conda-r:
	sh tools/check-conda-r.sh

test-debian:
	sh tools/check-debian.sh

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

generate: $(VENV)/.installed
	$(BIN)/python -m pymdr.codegen

$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet -e .
	touch $@

$(VENV)/.installed-dev: $(VENV)/.installed
	$(BIN)/python -m pip install --quiet -e ".[test,dev]"
	touch $@
