PYTHON ?= python3
BIN := .venv/bin
# `make test EXTRA=dev` also installs PyTorch, Ray and the other heavy packages, whose tests otherwise skip.
EXTRA ?= test
# `make test SLOW=1` also runs the tests that are marked slow.
SLOW ?=
FOLDERS := agents cli core envs evaluation integrations planners scenarios training viewer

.PHONY: demo test lint docs

demo: .venv/installed
	rm -rf runs/demo
	$(BIN)/afield run household --agent planner --split environment --episodes 30 --out runs/demo
	$(BIN)/afield render runs/demo --out runs/demo/episode.gif

# A file's tests stay in one worker, so that its servers and other fixtures are set up once.
test: .venv/installed-$(EXTRA)
	$(BIN)/pytest --numprocesses 2 --dist loadfile $(if $(SLOW),,-m "not slow")

lint: .venv/installed-$(EXTRA)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .

# The manual, as a site in build/site. The API reference needs the package in a folder of its own name.
docs: .venv/installed-docs
	rm -rf build/source
	mkdir -p build/source/afield
	cp -r __init__.py __init__.pyi $(FOLDERS) build/source/afield
	$(BIN)/zensical build --clean --strict

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	touch $@

.venv/installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[$*]'
	touch $@ .venv/installed
