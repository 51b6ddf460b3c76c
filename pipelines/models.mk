# From a table of trials and a list of models to a report: each model's fits and the cohort's
# posterior, which model is best, whether it behaves like the subjects, and whether this task can
# recover its parameters and tell it from the others.
#
#     make -j -f models.mk TRIALS=FILE BY=COLS [MODELS='one-rate two-rate+stickiness mine.model']
#
#     TRIALS         trial tables or saved streams, as words of a shell command
#     BY             the columns that name a subject
#     MODELS         names or files, each with any +EXTRA of qlearn --with, or +q0 to fit that
#     CHOICE, REWARD, ARMS, MISSED, CONTEXT, RESET, CORRECT, EFFECTS
#                    as qlearn's options of those names
#     MODEL_FLAGS    any other options for both qlearn and simulate, such as --forced or --q0
#     PREPARE        arguments for derive, which is run on the trials first
#     TASK           how the task pays, as options of simulate task; needed for reversals without CORRECT
#     MEASURES       what the predictive checks compare, as NAME=EXPR words of a shell command
#     CHECK_RUNS     simulated cohorts of each model for those checks (40)
#     RECOVERY_RUNS  and for recovery (5)
#     ACQUIRE_FLAGS  how to read the files, such as --encoding
#     OUT            the folder for report.html, its figures, and its tables as CSV (models)

PIPELINES := $(dir $(lastword $(MAKEFILE_LIST)))
include $(PIPELINES)common.mk
$(call verbatim,MODELS CHOICE REWARD ARMS MISSED CONTEXT RESET CORRECT EFFECTS)
$(call verbatim,MODEL_FLAGS PREPARE TASK MEASURES)

MODELS ?= one-rate two-rate two-rate+stickiness
CHOICE ?= choice
REWARD ?= reward
ARMS ?=
MISSED ?=
CONTEXT ?=
RESET ?=
CORRECT ?=
EFFECTS ?=
MODEL_FLAGS ?=
PREPARE ?=
TASK ?=
MEASURES ?=
CHECK_RUNS ?= 40
RECOVERY_RUNS ?= 5
OUT ?= models
include $(PIPELINES)models/trials.mk
include $(PIPELINES)models/scores.mk

ifneq ($(words $(sort $(MODELS))),$(words $(MODELS)))
$(error MODELS names a model twice)
endif

# Files and tables go by a model's place in the list, whatever its name.
numbers := $(shell seq $(words $(MODELS)))
compared := $(word 2,$(MODELS))
parts = $(subst +, ,$(word $(1),$(MODELS)))
extras = $(wordlist 2,9,$(call parts,$(1)))
option = $(if $(2),--$(1) $(call quote,$(2)))

design := $(call option,choice,$(CHOICE)) $(call option,reward,$(REWARD)) \
	$(call option,arms,$(ARMS)) $(call option,missed,$(MISSED)) $(call option,context,$(CONTEXT)) \
	$(call option,reset,$(RESET)) $(MODEL_FLAGS)
# $(call model,NUMBER): the options that pick it, and say how to read the trials.
model = $(call option,model,$(firstword $(call parts,$(1)))) $(design) \
	$(foreach extra,$(call extras,$(1)),$(if $(filter q0,$(extra)),--q0 fit,$(call option,with,$(extra))))

$(work)/task.peck: $(work)/trials.peck $(call remember,$(work)/task.settings,$(PREPARE))
	derive -i $< $(PREPARE) -o $@

$(work)/task.jsonl: $(work)/task.peck
	plot-export -i $< -o $@

# A model's file counts among its settings.
define model_settings
$(work)/fitted_$(1).peck: $$(call remember,$(work)/model_$(1).settings,$$(call model,$(1)) \
	$$(BY) $$(EFFECTS) $$(CORRECT) $$(shell cksum $$(call quote,$$(firstword $$(call parts,$(1)))) 2>&1))
endef
$(foreach number,$(numbers),$(eval $(call model_settings,$(number))))

fitted := $(numbers:%=$(work)/fitted_%.peck)
listed := $(call remember,$(work)/models,$(MODELS))
.SECONDARY:

$(fitted): $(work)/fitted_%.peck: $(work)/task.peck
	echo fitting $(call quote,$(word $*,$(MODELS)))
	qlearn -i $< $(by) $(call model,$*) --prior cohort $(call option,effects,$(EFFECTS)) \
		$(call option,correct,$(CORRECT)) -o $@

# $(call simulate,fits|draws,RUNS): model $* plays the task, from that table of its fitted stream.
simulate = simulate task $(work)/task.jsonl $(by) $(call model,$*) $(TASK) --runs $(2) --seed $* \
	$(call option,correct,$(CORRECT)) --$(1) <(plot-export -i $(work)/fitted_$*.peck -t $(1) --format jsonl)

include $(PIPELINES)models/posteriors.mk
include $(PIPELINES)models/checks.mk
include $(PIPELINES)models/recovery.mk

$(OUT)/report.html: $(if $(compared),$(OUT)/evidence.html) $(work)/posteriors.html \
		$(work)/checks.html $(work)/recovery.html
	plot-export -o $@ $^ --title 'Models of learning' --caption "Read this from the end: trust a \
	comparison or a parameter only as far as this task recovers it, and a model only if it \
	behaves like the subjects. peck-cohorts(7) explains each part."
	echo "see $@"
