# Each target sets up what it needs, and says what it installs. See docs/install.md.

PYTHON ?= python3
JOBS ?= 2
BIN := .venv/bin
# Packages are compiled when first imported. Containers often forbid keeping the result, and each
# of the tests' many processes would then compile them again.
unexport PYTHONDONTWRITEBYTECODE
# The tests also start tools by name, so those that `pynq-pqc setup` installed go on their PATH.
WITH_TOOLS = PATH="$$PWD/$(BIN):$$($(BIN)/pynq-pqc setup --print-path)"
PYTEST = $(WITH_TOOLS) $(BIN)/python -m pytest -n $(JOBS) --dist worksteal

.PHONY: demo test test-arm lint estimates notebooks soak faults netlists wheels venv venv-dev
.PHONY: test-tools test-programs
.NOTPARALLEL:

demo: venv
	@$(BIN)/pynq-pqc setup verilator
	$(BIN)/pynq-pqc demo

test: test-tools
	$(PYTEST) $(ARGS)

test-arm: venv
	@$(BIN)/pynq-pqc setup verilator
	$(BIN)/python scripts/arm/run.py $(ARGS)
	$(BIN)/python scripts/arm/libpqc.py

lint: venv-dev
	@$(BIN)/pynq-pqc setup verilator
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	$(BIN)/python scripts/lint_rtl.py
	$(BIN)/python scripts/estimates.py --check

estimates: venv-dev
	@$(BIN)/pynq-pqc setup verilator yosys
	$(BIN)/python scripts/estimates.py $(ARGS)

notebooks: venv-dev
	@$(BIN)/pynq-pqc setup verilator gf2x
	$(WITH_TOOLS) $(BIN)/python scripts/run_notebooks.py $(ARGS)

soak: test-tools
	$(PYTEST) -m slow $(ARGS)
	$(BIN)/python scripts/soak_packets.py --jobs $(JOBS)
	$(BIN)/python scripts/soak_gf2.py

faults: venv
	@$(BIN)/pynq-pqc setup verilator
	$(BIN)/python scripts/plant_faults.py

netlists: test-tools
	$(PYTEST) -m "" tests/rtl/test_netlist.py tests/rtl/test_ecp5_netlist.py -k "not routes" $(ARGS)

wheels: venv-dev
	$(BIN)/python scripts/board_wheels.py

venv:
	@$(PYTHON) scripts/environment.py

venv-dev:
	@$(PYTHON) scripts/environment.py dev

# pynq's environments need nothing of the rest, so they are made meanwhile.
test-tools:
	@$(PYTHON) tests/support/pynq_envs.py & $(MAKE) -s test-programs; made=$$?; wait $$! && exit $$made

test-programs: venv-dev
	@$(BIN)/pynq-pqc setup verilator yosys gf2x tclsh
	@$(BIN)/pynq-pqc setup iverilog || echo "the tests under Icarus will be skipped"
	@$(BIN)/python -m pynq_pqc.tools.install.c_tools
