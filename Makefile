PYTHON ?= python3
BIN := .venv/bin
NPM_PACKAGES := gltf-validator@2.0.0-dev.3.10 @google/model-viewer@4.4.0

.PHONY: demo test lint

demo: .venv/.installed
	$(BIN)/spoken2sign translate "Hello! My name is Anna. Nice to meet you." -o demo.mp4

test: .venv/.test-installed
	OMP_NUM_THREADS=1 $(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile $(ARGS)

lint: .venv/.installed
	$(BIN)/pip install -q -e '.[lint]'
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/.installed: setup.cfg
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -e '.[video]'
	$(BIN)/spoken2sign download
	touch $@

# The npm packages check exported .glb and .html files. Without npm, those tests skip.
.venv/.test-installed: .venv/.installed
	$(BIN)/pip install -q -e '.[video,test]'
	! command -v npm >/dev/null || npm install --silent --no-save --no-package-lock --prefix .venv $(NPM_PACKAGES)
	touch $@
