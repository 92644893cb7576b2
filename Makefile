PYTHON ?= python3
BIN := .venv/bin

.PHONY: bench demo test lint tools

demo: .venv/installed
	$(BIN)/turning demo

test:
	$(MAKE) --jobs 2 lint tools
	$(BIN)/pytest -n auto --dist worksteal $(ARGS)

lint: .venv/developing
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

bench: .venv/installed
	$(BIN)/python -m pip install --quiet --requirement benchmarks/requirements.txt
	$(BIN)/python benchmarks/speed.py $(ARGS)

# The real programs that the tests drive.
tools: .tools/installed

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/developing: .venv/installed
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@

.tools/installed: tests/tools/install.sh tests/tools/agent_clis.sh
	bash tests/tools/install.sh .tools
	touch $@
