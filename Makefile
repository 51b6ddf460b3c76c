# `make` builds into build/ and installs nothing. The README lists the other targets.

VERSION := 0.3.0
BUILD ?= build
PYTHON ?= /usr/bin/python3
JOBS ?= $(shell nproc)
MAKEFLAGS += --jobs=$(JOBS) --no-builtin-rules --no-print-directory

CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
	-Wformat=2 -Wundef -Wvla -Wwrite-strings -Wcast-qual -Wno-psabi \
	-Wno-missing-field-initializers
LANGUAGE := -std=gnu11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DPECK_VERSION='"$(VERSION)"' \
	-Ilib -Ifilters
# Libraries, by their names in pkg-config. msgpack-c's was msgpack before its release 6.
PACKAGES = fftw3 fftw3f gsl jansson expat libutf8proc libdeflate zlib libzip libmicrohttpd \
	$(shell pkg-config --exists msgpack-c && echo msgpack-c || echo msgpack)
# These are large, and are loaded only by the runs that need them.
ON_DEMAND := hdf5 matio libzmq
# Asked for once, when something is first compiled, since `setup` may have to install them.
INCLUDES = $(eval INCLUDES := $(patsubst -I%,-isystem %, \
	$(shell pkg-config --cflags $(PACKAGES) $(ON_DEMAND))))$(INCLUDES)
COMPILE = $(CC) $(LANGUAGE) $(INCLUDES) $(SONAMES) $(WARNINGS) -fno-math-errno -pthread \
	$(CPPFLAGS) $(CFLAGS)
# With --as-needed, a program loads only those that it calls. libcsv has no pkg-config file.
LIBRARIES = $(shell pkg-config --libs $(PACKAGES)) -lcsv -lm -ldl
LINK = $(CC) $(CFLAGS) $(LDFLAGS) -pthread -Wl,--as-needed

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))
LIB_SOURCES := $(wildcard lib/*/*.c lib/*/*/*.c)
# $(call own_sources,NAME): the logic that only that program uses.
own_sources = $(wildcard filters/$(1)/*.c filters/$(1)/*/*.c)
NAMES := $(patsubst filters/%.c,%,$(wildcard filters/*.c))
PROGRAMS := $(NAMES:%=$(BUILD)/bin/%)
PAGES := $(foreach page,$(wildcard man/*.[157]), \
	$(BUILD)/man/man$(subst .,,$(suffix $(page)))/$(notdir $(page)))

# Nothing starts before `setup` has finished, when that is among the goals.
AFTER_SETUP := $(filter setup,$(MAKECMDGOALS))

.DELETE_ON_ERROR:
.SECONDARY:
.SECONDEXPANSION:
.PHONY: all setup clean

all: $(PROGRAMS) $(PAGES)

setup:
	@tools/setup run $(if $(filter test lint bench latest sanitize fuzz,$(MAKECMDGOALS)),test) \
		$(if $(filter sanitize fuzz,$(MAKECMDGOALS)),sanitize) \
		$(filter lint,$(MAKECMDGOALS))

clean:
	rm -rf $(BUILD)

$(BUILD)/obj/%.o: %.c | $(AFTER_SETUP)
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(COMPILE) -MMD -MP -c -o $@ $<

$(BUILD)/libpeck.a: $(call objects,$(LIB_SOURCES))

$(BUILD)/%.a:
	@rm -f $@
	@$(AR) qcs $@ $^

# The programs' own logic, for unit tests and fuzzers.
$(BUILD)/libprograms.a: $(call objects,$(call own_sources,*))

# A program is filters/NAME.c, with any files in filters/NAME/.
$(BUILD)/bin/%: $$(call objects,filters/$$*.c $$(call own_sources,$$*)) $(BUILD)/libpeck.a
	@mkdir -p $(@D)
	@echo "LD $@"
	@$(LINK) -o $@ $^ $(LIBRARIES)

$(call objects,filters/monitor/web_server.c): filters/monitor/page.html

# A program's page gets its list of options from the program.
$(BUILD)/man/man1/%.1: man/%.1 $(BUILD)/bin/%
	@mkdir -p $(@D)
	@$(BUILD)/bin/$* --help=mdoc >$@.options
	@sed -e '/^\.\\" options$$/{r $@.options' -e 'd;}' $< >$@
	@rm $@.options

$(BUILD)/man/%: man/$$(notdir $$*)
	@mkdir -p $(@D)
	@cp $< $@

include $(wildcard mk/*.mk)
-include $(wildcard $(BUILD)/obj/*/*.d $(BUILD)/obj/*/*/*.d $(BUILD)/obj/*/*/*/*.d)
