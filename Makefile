PYTHON ?= python3
BIN := .venv/bin

.PHONY: bench demo fast-tests lint quick test tools

demo: .venv/installed
	$(BIN)/turning demo

test:
	$(MAKE) --jobs 2 lint tools
	$(BIN)/pytest -n auto --dist worksteal $(ARGS)

# Needs nothing from .tools.
quick:
	$(MAKE) --jobs 2 lint fast-tests

fast-tests: .venv/developing
	$(BIN)/pytest -n auto --dist worksteal -m "not slow" $(ARGS)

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

.venv/made:
	bash tests/tools/make_venv.sh $(PYTHON) .venv
	touch $@

.venv/installed: pyproject.toml | .venv/made
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

# With uv, which the tests need anyway, and which is several times quicker than pip.
.venv/developing: pyproject.toml | .venv/made
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --editable '.[dev]'
	touch $@ .venv/installed

.tools/installed: tests/tools/install.py tests/tools/agent_clis.sh | .venv/developing
	rm -rf .tools
	$(BIN)/python tests/tools/install.py .tools
	touch $@
