# Benchmarks against current SciPy, MNE, Numba and pandas. `make bench AREAS=signal` runs a part.
# The peers are installed into .peers by micromamba, unless BENCH_PYTHON already has them.

BENCH_PYTHON ?= .peers/bin/python
# A C file in tests/bench is a program that gives a floor, such as a bare relay.
FLOORS := $(patsubst tests/bench/%.c,$(BUILD)/bench/%,$(wildcard tests/bench/*.c))

.PHONY: bench

bench: all $(FLOORS) | $(filter .peers/%,$(BENCH_PYTHON))
	MAKEFLAGS= PECK_BUILD="$(abspath $(BUILD))" $(BENCH_PYTHON) tests/bench/run.py $(AREAS)

.peers/bin/python:
	@$(call conda_install,.peers,python scipy numba pandas polars mne-base h5py msgpack-python pyzmq)

$(BUILD)/bench/%: $(BUILD)/obj/tests/bench/%.o $(BUILD)/libpeck.a
	@mkdir -p $(@D)
	@$(LINK) -o $@ $^ $(shell pkg-config --libs libzmq) $(LIBRARIES)
