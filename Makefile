# Each target makes the virtual environment that it needs.
PYTHON ?= python3
EXTRA_demo = [files]
EXTRA_test = [test]
EXTRA_plugins = [test]
EXTRA_lint = [lint]
EXTRA_docs = [docs]
EXTRA_bench = [bench]

.PHONY: demo test test-plugins lint docs readme bench papers quality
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

# Runs every example of the manual and the vignettes. Any warning fails the build.
docs: .venv-docs/installed
	.venv-docs/bin/sphinx-build --quiet --fresh-env --fail-on-warning --conf-dir docs \
		--doctree-dir build/doctrees . build/site
	@echo "Open build/site/index.html"

# Renews the README's summary and picture.
readme: .venv-demo/installed
	.venv-demo/bin/python -m tools.readme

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
