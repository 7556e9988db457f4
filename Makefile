PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed
PINS := graders/gradescope/pins.txt
COMPILE := uv pip compile pyproject.toml --quiet --universal --python-version 3.11 --no-header --no-annotate

.PHONY: demo test test-browser lint typecheck validate mutants rehearse template benchmark pins

$(READY): pyproject.toml $(PINS) dev-pins.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "kgrade needs Python 3.11 or later: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -c $(PINS) -c dev-pins.txt -e '.[cluster,dev]'
	touch $@

demo: $(READY)
	$(BIN)/kgrade grade examples/class --out out

test: $(READY)
	$(BIN)/pytest --ignore tests/browser

# Needs chromium and npm on the PATH.
test-browser: $(READY)
	$(BIN)/pytest tests/browser

lint: $(READY) typecheck
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .

# mypy finds packages by folder name, so it reads a tree laid out as the wheel is.
typecheck: $(READY)
	tree=$$(mktemp -d) && trap 'rm -rf "$$tree"' EXIT && \
	cp -R graders "$$tree/kgrade" && cp -R assignment solutions "$$tree/kgrade" && \
	cd "$$tree" && "$(CURDIR)/$(BIN)/mypy" --config-file "$(CURDIR)/pyproject.toml" kgrade

validate: $(READY)
	$(BIN)/kgrade validate

mutants: $(READY)
	$(BIN)/kgrade validate --mutants 600

rehearse: $(READY)
	$(BIN)/kgrade build --out dist
	$(BIN)/kgrade rehearse dist/autograder.zip examples/class/all_right.ipynb

# Rewrites the two generated folders that are committed.
template: $(READY)
	$(BIN)/kgrade build --out dist
	cp dist/student_template/* student_template/
	$(BIN)/python -m examples.make_class

benchmark: $(READY)
	$(BIN)/python -m benchmarks.versus_otter

# Needs uv. Run it after changing the dependencies in pyproject.toml.
pins:
	$(COMPILE) -o $(PINS)
	$(COMPILE) --all-extras -c $(PINS) | grep -vxFf $(PINS) > dev-pins.txt
