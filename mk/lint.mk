# Layout, static analysis and warnings, for all code. A C file is checked again when it changes.

C_SOURCES := $(shell find lib filters tests tools examples -name '*.c' 2>/dev/null)
C_HEADERS := $(shell find lib filters tests -name '*.h' 2>/dev/null)
SCRIPTS := $(shell grep -rlE '^#!.*(sh|bats)$$|^# shellcheck shell' .ci tools tests examples \
	pipelines 2>/dev/null)

# "A B" for each module of lib/ that includes another. tsort fails on a cycle among them.
INCLUSIONS = grep -r '^\#include "' lib | sed -E 's,^lib/(.*)\.[ch]:.*"(.*)\.h",\1 \2,'

.PHONY: lint format

lint: $(C_SOURCES:%.c=$(BUILD)/lint/%.ok) $(PAGES)
	@clang-format --dry-run --Werror $(C_HEADERS)
	$(INCLUSIONS) | tsort >/dev/null
	$(INCLUSIONS) | sed -E 's,/[^ ]*,,g' | tsort >/dev/null
	@echo "LINT every header in one file"
	@$(COMPILE) -Werror -fsyntax-only $(patsubst %,-include %,$(filter lib/%,$(C_HEADERS))) -x c /dev/null
	shellcheck --external-sources --source-path=SCRIPTDIR $(SCRIPTS)
	@# The pages put EXAMPLES first on purpose.
	mandoc -Tlint -Wwarning $(PAGES) >$(BUILD)/pages.lint || [ -s $(BUILD)/pages.lint ]
	! grep -v 'sections out of conventional order' $(BUILD)/pages.lint
	$(PYTHON) -m flake8 $(wildcard tests examples)

$(BUILD)/lint/%.ok: %.c $(BUILD)/obj/%.o .clang-format .clang-tidy
	@mkdir -p $(@D)
	@echo "LINT $<"
	@clang-format --dry-run --Werror $<
	@$(COMPILE) -Werror -fsyntax-only $<
	@clang-tidy --quiet $< -- $(LANGUAGE) $(INCLUDES) $(SONAMES) $(CPPFLAGS) -Wno-psabi \
		-fno-caret-diagnostics
	@touch $@

format:
	@clang-format -i $(C_SOURCES) $(C_HEADERS)
