# What every pipeline starts with, after setting PIPELINES to the folder that holds this file.

SHELL := bash
.SHELLFLAGS := -euo pipefail -c
MAKEFLAGS += --no-builtin-rules
.DELETE_ON_ERROR:

# Text as one word of a shell command.
quote = '$(subst ','\'',$(1))'

# The programs that belong with these files, under their plain names: installed, or in the tree.
PECK_BIN ?= $(shell cd $(call quote,$(PIPELINES)) && \
	realpath -qe ../../../libexec/peck ../build/bin | head -n 1)
export PATH := $(if $(PECK_BIN),$(PECK_BIN):)$(PATH)
# For $(shell), which older versions of make run without the exported PATH.
with_path := PATH=$(call quote,$(PATH))

# $(call remember,FILE,TEXT) is FILE, which is rewritten only when TEXT changes. As a prerequisite,
# it rebuilds a target after a change of settings.
remember = $(shell mkdir -p $(dir $(1)) && { cmp -s $(1) <<<$(call quote,$(2)) || \
	cat >$(1) <<<$(call quote,$(2)); })$(1)
