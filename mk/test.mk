# Tests. Those on public data run when PECK_DATA names the folder that holds it.

TESTS ?= tests
UNITS := $(patsubst tests/unit/%.c,$(BUILD)/unit/%,$(wildcard tests/unit/*.c))

# Many tests wait on a clock or a socket, so more files run at once than there are CPUs.
TEST_JOBS ?= $(shell echo $$((2 * $(JOBS))))

.PHONY: test unit

test: all unit
	PECK_BUILD="$(abspath $(BUILD))" PYTHON="$(PYTHON)" \
		bats --jobs $(TEST_JOBS) --no-parallelize-within-files --print-output-on-failure $(TESTS)

unit: $(UNITS)
	@set -e; for unit in $^; do $$unit; done

$(BUILD)/unit/%: $(BUILD)/obj/tests/unit/%.o $(BUILD)/libprograms.a $(BUILD)/libpeck.a
	@mkdir -p $(@D)
	@$(LINK) -o $@ $^ $(shell pkg-config --libs cmocka) $(LIBRARIES)
