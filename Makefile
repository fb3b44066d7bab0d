# `make demo` and `make test` work on a fresh clone: each sets up .venv first.
PYTHON ?= python3
BIN := .venv/bin
VIEWER := $(shell git ls-files clients/web 2>/dev/null)

.PHONY: demo install test lint recording weights benchmarks

demo: install
	$(BIN)/leitai serve --demo

install: .venv/installed

recording: install
	$(BIN)/python -m leitai_server.replays.demo_recording

benchmarks: .venv/installed-train
	$(BIN)/python -m leitai.bench.page $(SECTIONS)

SHIPPED := agents/leitai_agents
weights: .venv/installed-train
	$(BIN)/leitai train footwork --out $(SHIPPED)/footwork/boxer-flat.npz
	$(BIN)/leitai train rising --weights $(SHIPPED)/footwork/boxer-flat.npz
	$(BIN)/leitai train terrain --out runs/terrain
	cp runs/terrain/footwork-4.npz $(SHIPPED)/footwork/boxer.npz
	cd runs/terrain && cp run.json generator-*.npz footwork-[123].npz ../../$(SHIPPED)/training/terrain/shipped
	$(BIN)/leitai train footwork --body giant --start boxer --out $(SHIPPED)/footwork/giant.npz
	$(BIN)/leitai train rising --body giant --start boxer --weights $(SHIPPED)/footwork/giant.npz

test: .venv/installed-test
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile

lint: .venv/installed-lint
	$(BIN)/ruff check . .ci/image
	$(BIN)/ruff format --check . .ci/image
	$(BIN)/mypy
	$(BIN)/lint-imports
	cd clients/web && for check in "fmt --check" lint "check src/main.ts"; do ../../$(BIN)/deno $$check || exit; done

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml $(VIEWER) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-%: pyproject.toml $(VIEWER) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	touch $@ .venv/installed
