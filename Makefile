PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test test-slow test-schedulers test-slurm test-slurm-accounting test-sge lint

run: .venv/installed
	$(BIN)/grouplink run

PYTEST := $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal

test: .venv/installed-test
	$(PYTEST) -m "not slow"

test-slow: .venv/installed-test
	$(PYTEST) -m slow

# Each starts a real one-node cluster. They need root, and the Debian packages that .ci/run installs.
ON_CLUSTER := $(BIN)/pytest -rfE --show-capture=stderr tests/pipeline/test_real_schedulers.py

test-schedulers: .venv/installed-test
	$(MAKE) --jobs 3 --keep-going --output-sync test-slurm test-slurm-accounting test-sge

test-slurm: .venv/installed-test
	tests/schedulers/with-slurm.sh $(ON_CLUSTER)

test-slurm-accounting: .venv/installed-test
	ACCOUNTING=1 tests/schedulers/with-slurm.sh $(ON_CLUSTER)

test-sge: .venv/installed-test
	tests/schedulers/with-sge.sh $(ON_CLUSTER)

lint: .venv/installed-lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy src
	$(BIN)/lint-imports
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint
	$(BIN)/snakemake --lint --configfile config/authors.yaml

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -c 'import sys; (3, 11) <= sys.version_info < (3, 14) or sys.exit("grouplink needs Python 3.11, 3.12 or 3.13: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	touch $@

.venv/installed-%: .venv/installed
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[$*]'
	touch $@
