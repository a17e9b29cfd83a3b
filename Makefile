# Each target makes the virtual environment that it needs.
PYTHON ?= python3

.PHONY: demo test lint bench
.PRECIOUS: .venv-%/installed

# make demo, or: make demo CSV=survey.csv ARGS='--k 3 --formula "~ . - income"'
demo: .venv-demo/installed
	@.venv-demo/bin/python -m mixdist $(if $(CSV),"$(CSV)") $(ARGS)

test: .venv-test/installed
	.venv-test/bin/python -m pytest $(ARGS)

lint: .venv-lint/installed
	.venv-lint/bin/ruff check .
	.venv-lint/bin/ruff format --check .
	.venv-lint/bin/mypy
	.venv-lint/bin/lint-imports

bench: .venv-bench/installed
	.venv-bench/bin/python -m benchmarks $(ARGS)

.venv-%/installed: setup.cfg
	$(PYTHON) -m venv .venv-$*
	.venv-$*/bin/python -m pip install --quiet --disable-pip-version-check --editable ".$(if $(filter demo,$*),,[$*])"
	@touch $@
