PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
IS_NEW_ENOUGH := -c "import sys; sys.exit(sys.version_info < (3, 15))"
PYTEST := $(BIN)/python -m pytest --numprocesses=logical --maxprocesses=4 --dist=loadgroup

.PHONY: book pdf public lab check test test-slow lint bench

book: .venv/.has-mmre
	$(BIN)/mmre build

pdf: .venv/.has-mmre
	$(BIN)/mmre pdf

# The site as it is published. Its cache and its manifests are the hidden files.
public: pdf
	rm -rf _build/public
	cp -R _build/html _build/public
	find _build/public -name '.*' -prune -exec rm -r {} +

# The settings in .jupyter make a double click open a script as a notebook.
lab: .venv/.has-lab
	JUPYTER_CONFIG_PATH="$(CURDIR)/.jupyter" $(BIN)/jupyter-lab $(LAB_OPTIONS) notebooks

check: .venv/.has-mmre
	$(BIN)/mmre check

test: .venv/.has-dev
	$(PYTEST) -m "not slow"

test-slow: .venv/.has-dev
	$(PYTEST) -m slow

lint: .venv/.has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.has-bench
	$(BIN)/python tests/benchmarks/peers.py

# An environment that is already there is used as it is: a second Python on top would damage it.
.venv/pyvenv.cfg:
	@$(PYTHON) $(IS_NEW_ENOUGH) || { \
	  echo "mmre needs Python 3.15 or newer, and $(PYTHON) is not." \
	    "Name one, as in: make book PYTHON=python3.15" >&2; exit 1; }
	$(PYTHON) -m venv .venv

.venv/.has-uv: | .venv/pyvenv.cfg
	@$(BIN)/python $(IS_NEW_ENOUGH) || { \
	  echo "mmre needs Python 3.15 or newer, and .venv has none. Delete .venv." >&2; exit 1; }
	$(BIN)/python -m ensurepip >/dev/null
	$(BIN)/python -m pip install --quiet uv
	touch $@

# The locked versions of the package's own dependencies, and of a group's if one is named.
STAMPS := $(addprefix .venv/.has-,mmre dev lab bench)
$(STAMPS): .venv/.has-%: pyproject.toml uv.lock | .venv/.has-uv
	$(BIN)/uv sync --frozen --inexact --quiet --python $(BIN)/python --no-default-groups \
	  $(if $(filter mmre,$*),,--group $*)
	touch $@
