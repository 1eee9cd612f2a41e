# TensorFlow has no build for a newer Python than this one. uv finds it, or else downloads it.
PYTHON_VERSION := $(shell cat .python-version)
PYTHON ?= $(PYTHON_VERSION)
BIN := .venv/bin
UV := .tools/bin/uv
# Tests make and drop many large arrays. With this, glibc reuses their memory.
PYTEST := MALLOC_MMAP_THRESHOLD_=33554432 MALLOC_TRIM_THRESHOLD_=268435456 $(BIN)/pytest

.PHONY: setup demo test test-fast faults floors bench lint format lock compose-env

setup: .venv/installed  ## The environment, and PostgreSQL's programs if they are missing
	@scripts/install-programs postgresql

demo: setup  ## Make a lab with a simulated office and run it
	$(BIN)/bpm demo

test: setup  ## Every test, on the real parts
	@-scripts/install-programs redis-server pgbouncer chromium docker-compose
	$(PYTEST) -n 3 --dist loadgroup --no-loadscope-reorder $(ARGS)

test-fast: .venv/installed  ## The tests that need no server, less the few slow ones
	$(PYTEST) -n 2 --dist worksteal -m "not server and not slow" $(ARGS)

faults: setup  ## The long form of the fault suite, then five minutes of fuzzing for each reader
	FAULT_ROUNDS=13 $(BIN)/pytest -n 2 tests/faults tests/upgrade tests/reporting/test_one_story.py
	printf '%s\n' export table daylight | xargs -P 3 -I READER $(BIN)/python -m tests.faults.fuzz READER 300

floors: setup  ## The quick tests and the demo, on the lowest version of each direct dependency
	rm -rf .floors && $(BIN)/uv venv --quiet --python $(BIN)/python .floors
	$(BIN)/uv pip install --quiet --python .floors --resolution lowest-direct -e ".[cluster]"
	$(BIN)/uv pip freeze --python .floors --exclude-editable | grep -v boto > .floors/floors.txt
	$(BIN)/uv pip install --quiet --python .floors --constraints .floors/floors.txt --group dev
	.floors/bin/pytest -n 2 -m "not server and not slow"
	PATH="$$PATH:$(CURDIR)/.venv/programs/bin" .floors/bin/bpm demo --lab .floors/demo-lab

bench: setup  ## Each job beside its peer. ARGS picks some, or those of accuracy: make bench ARGS="ingest train"
	$(BIN)/python -m benchmarks $(ARGS)

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-logo
	$(BIN)/mypy

format: .venv/installed
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

lock: $(UV)  ## Pin requirements.txt again after a change to pyproject.toml
	$(UV) pip compile --quiet --universal --python-version $(PYTHON_VERSION) --all-extras \
		--group dev --no-annotate --custom-compile-command "make lock" \
		pyproject.toml -o requirements.txt

compose-env:  ## Write the secrets for docker-compose.yaml: make compose-env LAB=DIR
	@scripts/compose-env "$(LAB)"

# From another folder, because here pyenv would insist on the Python that uv is to fetch.
$(UV):
	cd / && python3 -m venv "$(CURDIR)/.tools"
	.tools/bin/python -m pip install --quiet uv

# Compiled bytecode cuts the first import of Keras from 13 s to under 5.
.venv/installed: requirements.txt pyproject.toml .python-version | $(UV)
	$(UV) venv --quiet --allow-existing --python $(PYTHON) .venv
	$(UV) pip install --quiet --python $(BIN)/python --compile-bytecode -r requirements.txt -e .
	@touch $@
