# Tests. Those on public data run when PECK_DATA names the folder that holds it.

UNITS := $(patsubst tests/unit/%.c,$(BUILD)/unit/%,$(wildcard tests/unit/*.c))

.PHONY: test unit

test: all unit
	PECK_BUILD="$(abspath $(BUILD))" PYTHON="$(PYTHON)" bats --print-output-on-failure tests

unit: $(UNITS)
	@set -e; for unit in $^; do $$unit; done

$(BUILD)/unit/%: $(BUILD)/obj/tests/unit/%.o $(BUILD)/libprograms.a $(BUILD)/libpeck.a
	@mkdir -p $(@D)
	@$(LINK) -o $@ $^ -lcmocka $(LIBRARIES)
