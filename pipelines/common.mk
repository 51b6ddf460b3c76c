# What every pipeline starts with, after setting PIPELINES to the folder that holds this file.

SHELL := bash
.SHELLFLAGS := -euo pipefail -c
MAKEFLAGS += --no-builtin-rules
.DELETE_ON_ERROR:

define newline


endef

# Text as one word of a shell command. A bare newline would end a recipe's line.
quote = '$(subst $(newline),'$$'\n'',$(subst ','\'',$(1)))'

# Text as a label, and as the name of a column, in an expression.
as_label = '$(subst ','',$(1))'
as_column = [$(subst ],]],$(1))]

# $(call verbatim,SETTINGS): where the user has given these, make expands nothing in them.
verbatim = $(foreach name,$(1),$(if $(filter command environment,$(origin $(name))), \
	$(eval override $(name) := $$(value $(name)))))

# This comes before any $(shell), to which make 4.4 would export these settings, expanding them.
not_settings := .% MAKE% GNUMAKEFLAGS MFLAGS SHELL CURDIR PATH TMPDIR LANG LC_% PECK_%
settings_typed := $(settings_typed) $(filter-out $(not_settings), \
	$(foreach name,$(.VARIABLES),$(if $(filter command,$(origin $(name))),$(name))))
$(call verbatim,$(settings_typed))

# OUT is part of the names of targets, and these go to the shell as they are.
$(call verbatim,OUT)
ifneq ($(origin OUT),undefined)
ifneq ($(shell LC_ALL=C; [[ $(call quote,$(OUT)) =~ ^([[:alnum:]_./+@-]|[^[:print:][:cntrl:]])+$$ ]] \
	&& echo plain),plain)
$(error OUT must be one word of letters, digits and _./+@-; give a path relative to this folder)
endif
endif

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

# A setting that no makefile reads is a slip, such as MAIN=60 for MAINS=60. Make tries this rule
# when it has read all the makefiles, and before it makes anything else.
settings_given := $(settings_typed) $(filter-out $(not_settings), \
	$(shell sed -n 's/^\([A-Z][A-Z0-9_]*\) *:\{0,2\}=.*/\1/p' $(MAKEFILE_LIST)))
settings_offered = $(sort $(shell sed -n 's/^\([A-Z][A-Z0-9_]*\) *?=.*/\1/p' $(MAKEFILE_LIST)))
variables_read = $(settings_offered) $(shell grep -ohE '[$$]\W[[:alnum:]_]+' $(MAKEFILE_LIST) | cut -c3-)
ifndef checks_settings
checks_settings := yes
goal_so_far := $(.DEFAULT_GOAL)
-include .check-settings
.check-settings:
	@$(foreach name,$(filter-out $(variables_read),$(settings_given)), \
		$(error $(name) is not a setting; the settings are $(settings_offered)))
.DEFAULT_GOAL := $(goal_so_far)
endif
