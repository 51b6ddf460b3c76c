# Layout, static analysis and warnings, for all code. A C file is checked again when it changes.

C_SOURCES := $(shell find lib filters tests examples -name '*.c' 2>/dev/null)
C_HEADERS := $(shell find lib filters tests -name '*.h' 2>/dev/null)
SCRIPTS := $(shell grep -rlE '^#!.*(sh|bats)$$|^# shellcheck shell' .ci tools tests examples \
	pipelines 2>/dev/null)

.PHONY: lint format

lint: $(C_SOURCES:%.c=$(BUILD)/lint/%.ok) $(PAGES)
	clang-format --dry-run --Werror $(C_HEADERS)
	shellcheck --external-sources --source-path=SCRIPTDIR $(SCRIPTS)
	mandoc -Tlint -Wwarning $(PAGES)
	$(PYTHON) -m flake8 $(wildcard tests examples)

$(BUILD)/lint/%.ok: %.c $(BUILD)/obj/%.o .clang-format .clang-tidy
	@mkdir -p $(@D)
	@echo "LINT $<"
	@clang-format --dry-run --Werror $<
	@$(COMPILE) -Werror -fsyntax-only $<
	@clang-tidy --quiet $< -- $(LANGUAGE) $(INCLUDES) $(CPPFLAGS) -Wno-psabi -fno-caret-diagnostics
	@touch $@

format:
	clang-format -i $(C_SOURCES) $(C_HEADERS)
