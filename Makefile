PYTHON ?= python3
BIN := .venv/bin
# Public data sets are read from here when the folder exists, and otherwise downloaded.
DENDROLAB_DATA ?= $(abspath $(wildcard ../shared/data))
export DENDROLAB_DATA
TESTS ?= -m "not slow"

.PHONY: demo test lint reproduce benchmarks

demo: .venv/installed
	$(BIN)/dendrolab demo

test: .venv/installed-test
	$(BIN)/pytest -n auto --dist loadfile $(TESTS)

reproduce: .venv/installed
	$(BIN)/dendrolab reproduce

benchmarks: .venv/installed-dev
	$(BIN)/python -m benchmarks $(AREAS)

# mypy cannot follow the mapping of flows/, tasks/ and data/ into the package, so it gets a copy.
lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	rm -rf build/typed && mkdir -p build/typed
	cp -R src/dendrolab build/typed/ && cp -R flows tasks data build/typed/dendrolab/
	cd build/typed && ../../$(BIN)/mypy --config-file ../../pyproject.toml \
		--cache-dir ../../.mypy_cache dendrolab

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet -c constraints.txt -e .
	touch $@

.venv/installed-%: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet -c constraints.txt -e ".[$*]"
	touch .venv/installed .venv/installed-test $@
