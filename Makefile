PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: demo test lint check-export export notebooks lab results docs

demo: .venv/.library  ## Discover the relations in the built-in sample
	@$(BIN)/relnb discover

test: .venv/.development  ## Run every notebook's examples, and tests/
	$(BIN)/pytest

lint: .venv/.development  ## ruff on all code, mypy on the library
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

# Export into an empty copy: exporting in place would miss modules whose notebook is gone.
check-export: .venv/.development  ## Fail if relnb/ differs from the notebooks
	@copy=$$(mktemp -d) && trap 'rm -rf "$$copy"' EXIT && cp -R nbs pyproject.toml "$$copy" && \
	(cd "$$copy" && nbdev-export) && diff -r -x __pycache__ -x assets -x py.typed "$$copy/relnb" relnb

export: .venv/.development  ## Write relnb/ from the notebooks
	$(BIN)/ruff format --quiet
	$(BIN)/nbdev-export

notebooks: export  ## Rerun the notebooks, bar the experiments, and store their outputs
	cache=$$(mktemp -d) && trap 'rm -r "$$cache"' EXIT && \
	RELNB_CACHE=$$cache $(BIN)/nbdev-test --n-workers 0 --save --skip-folder-re '^(reproduce|[_.])'
	$(BIN)/nbdev-clean

lab: .venv/.development  ## Open the tour in JupyterLab
	$(BIN)/jupyter lab nbs/index.ipynb

results: .venv/.development  ## Bring finished runs into nbs/reproduce and docs/
	$(BIN)/python -c 'from pathlib import Path; from relnb.experiments.record import publish; publish(Path("runs"), Path("docs"))'
	$(BIN)/nbdev-clean

docs: .venv/.development  ## Build the site in _docs/; needs Quarto
	@command -v quarto >/dev/null || { echo "make docs needs Quarto on the path: https://quarto.org"; exit 1; }
	$(BIN)/nbdev-docs

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.library: settings.ini constraints.txt | $(BIN)/python
	$(INSTALL) .
	@touch $@

.venv/.development: settings.ini constraints.txt | $(BIN)/python
	$(INSTALL) '.[dev,dask,ska,reproduce]'
	@touch $@ .venv/.library
