PYTHON ?= python3
BIN := .venv/bin
# `make test EXTRA=dev` also installs PyTorch, Ray and the other heavy packages, whose tests otherwise skip.
EXTRA ?= test

.PHONY: demo test lint

demo: .venv/installed
	rm -rf runs/demo
	$(BIN)/afield run household --agent planner --split environment --episodes 30 --out runs/demo
	$(BIN)/afield render runs/demo --out runs/demo/episode.gif

# A file's tests stay in one worker, so that its servers and other fixtures are set up once.
test: .venv/installed-$(EXTRA)
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: .venv/installed-$(EXTRA)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	touch $@

.venv/installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[$*]'
	touch $@ .venv/installed
