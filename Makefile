# Each target makes the virtual environment that it needs.
PYTHON ?= python3
EXTRA_test = [test]
EXTRA_plugins = [test]
EXTRA_lint = [lint]
EXTRA_bench = [bench]

.PHONY: demo test test-plugins lint bench papers quality
.PRECIOUS: .venv-%/installed

# make demo, or: make demo CSV=survey.csv ARGS='--k 3 --formula "~ . - income"'
demo: .venv-demo/installed
	@.venv-demo/bin/python -m mixdist $(if $(CSV),"$(CSV)") $(ARGS)

test: .venv-test/installed
	.venv-test/bin/python -m pytest $(ARGS)

# The example plugins are installed as users would install them, and found by discovery.
test-plugins: .venv-plugins/installed
	.venv-plugins/bin/python -m pip install --quiet --disable-pip-version-check ./plugins/*/
	for plugin in plugins/*/; do .venv-plugins/bin/pytest $$plugin || exit 1; done

lint: .venv-lint/installed
	.venv-lint/bin/ruff check .
	.venv-lint/bin/ruff format --check .
	.venv-lint/bin/mypy
	.venv-lint/bin/lint-imports

bench: .venv-bench/installed
	.venv-bench/bin/python -m benchmarks $(ARGS)

papers: .venv-demo/installed
	.venv-demo/bin/python -m benchmarks.papers $(ARGS)

quality: .venv-bench/installed
	.venv-bench/bin/python -m benchmarks.quality $(ARGS)

.venv-%/installed: setup.cfg
	$(PYTHON) -m venv .venv-$*
	.venv-$*/bin/python -m pip install --quiet --disable-pip-version-check --editable ".$(EXTRA_$*)"
	@touch $@
