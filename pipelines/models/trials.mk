# What the pipelines that fit a cohort share: TRIALS and BY, read into $(work)/trials.peck.

$(call verbatim,TRIALS BY ACQUIRE_FLAGS)
ACQUIRE_FLAGS ?=

ifeq ($(and $(TRIALS),$(BY)),)
$(error give the trial tables as TRIALS=FILE, and the subjects' column as BY=NAME)
endif

.DEFAULT_GOAL := $(OUT)/report.html
.SILENT:
work := $(OUT)/work
by := --by $(call quote,$(BY))

# A checksum stands in for the files as prerequisites, so that their names may be anything.
read := acquire $(ACQUIRE_FLAGS) $(TRIALS)
contents := $(shell cksum $(TRIALS) 2>&1)
$(work)/trials.peck: $(call remember,$(work)/trials.settings,$(read) $(contents))
	$(read) -o $@
