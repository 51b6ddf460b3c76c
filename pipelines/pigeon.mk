# The pigeon study: every analysis and figure, from a table of sessions to results/report.html.
#
#     make -j -f pigeon.mk [SETTING=VALUE...]
#
# peck-pigeon(7) describes the table, the settings and the results.

PIPELINES := $(dir $(lastword $(MAKEFILE_LIST)))
include $(PIPELINES)common.mk
$(call verbatim,SESSIONS TITLE ABOUT CHOICE REWARD PLUS MINUS BEST_COLUMN OUTCOME_TIME ITI_TIME \
	SYNC_TIME ACQUIRE_FLAGS QLEARN_FLAGS)

SESSIONS ?= sessions.csv
OUT ?= results
TITLE ?= Learning-rate bias and gamma power
ABOUT ?=

# The columns and labels of the trial tables.
CHOICE ?= choice
REWARD ?= reward
PLUS ?= S+
MINUS ?= S-
BEST_COLUMN ?=
OUTCOME_TIME ?= outcome_time
ITI_TIME ?= iti_time
SYNC_TIME ?= $(ITI_TIME)

# The method.
RATE ?= 1000
MAINS ?= 50
WINDOW ?= 0,0.5
BASELINE_WINDOW ?= 3,3.5
STAGES ?= 10
STAGE_TRIALS ?= 200
TASK ?= --pay-plus 0.8 --pay-minus 0.2
ACQUIRE_FLAGS ?=
QLEARN_FLAGS ?=

# What runs each recording's pipeline, such as `srun --cpus-per-task 2`.
SRUN ?=

.DEFAULT_GOAL := $(OUT)/report.html
.SILENT:
work := $(OUT)/work
plan := $(shell $(with_path) $(call quote,$(PIPELINES)pigeon/plan) $(call quote,$(SESSIONS)) \
	$(work) | tr '\n' ';')
ifneq ($(.SHELLSTATUS),0)
$(error the table of sessions cannot be used)
endif
$(eval $(subst ;,$(newline),$(plan)))

# Each session: signal to power for each trial. Its .sh file sets $recording, $trials and $sync.

read_session ?= acquire $(ACQUIRE_FLAGS) "$$recording" "$$trials"
synchronise = if [[ $$sync ]]; then align --pulse $(call quote,$(SYNC_TIME)) \
	--sync "label == $$sync" --times $(call quote,$(OUTCOME_TIME)),$(call quote,$(ITI_TIME)); \
	else cat; fi
measure = $(read_session) | downsample $(RATE) | bandpass --low 1 | notch $(MAINS) | \
	$(synchronise) | bandpower \
	--at $(call quote,$(OUTCOME_TIME))"$${sync:+_aligned}" --window $(WINDOW) \
	--baseline $(call quote,$(ITI_TIME))"$${sync:+_aligned}" --baseline-window $(BASELINE_WINDOW)

$(work)/session_%.peck: $(work)/session_%.sh $(call remember,$(work)/session.settings,$(measure))
	. $<; printf 'reading %q\n' "$$trials"
	$(SRUN) $(SHELL) $(.SHELLFLAGS) $(call quote,. $<; if [[ $$recording ]]; \
		then $(measure) -o $@; else acquire $(ACQUIRE_FLAGS) "$$trials" -o $@; fi)
	. $<; [[ -z $$recording ]] || $(call quote,$(PIPELINES)pigeon/check-power) $@ "$$trials"

# Each subject: its sessions in order, and both models. Its .sh file sets $subject and $recorded.

arms := $(call quote,$(PLUS)),$(call quote,$(MINUS))
fit = qlearn --by subject --choice $(call quote,$(CHOICE)) --reward $(call quote,$(REWARD)) \
	--arms $(arms) --correct best_arm \
	--stages $(STAGES) --window $(STAGE_TRIALS) $(QLEARN_FLAGS)

best_arm = $(if $(BEST_COLUMN),$(call as_column,$(BEST_COLUMN)),$(call as_label,$(PLUS)))
model = derive --replace "subject=$$subject" $(call quote,best_arm=$(best_arm)) | \
	if [[ $$recorded ]]; then reject; else cat; fi | \
	$(fit) --model one-rate --prefix one_rate_ --resamples 0 | $(fit) --model two-rate | \
	derive --replace \
	$(call quote,chose_best=$(call as_column,$(CHOICE)) == best_arm when not missing(p_choice))

$(subjects): %.peck: %.sh $(call remember,$(work)/subject.settings,$(model))
	. $<; echo "fitting $$subject"
	. $<; acquire --concat $(filter %.peck,$^) | $(model) -o $@

cohort := $(work)/cohort.peck
$(cohort): $(subjects) $(call remember,$(work)/cohort.settings,$(subjects))
	acquire $(subjects) -o $@

# The results. A figure is saved as SVG and PDF, and a table as HTML and CSV.

figure = plot-export -o $@ -o $(@:.svg=.pdf)
table = plot-export -o $@ -o $(@:.html=.csv)
values := $(call quote,q_$(PLUS)),$(call quote,q_$(MINUS)),rpe
one_rate_values := $(call quote,one_rate_q_$(PLUS)),$(call quote,one_rate_q_$(MINUS)),one_rate_rpe
contrast_columns := --columns variable,n_a,difference,difference_low,difference_high \
	--columns p,p_holm,p_naive,stars

include $(PIPELINES)pigeon/behaviour.mk
ifdef recorded
include $(PIPELINES)pigeon/power.mk
endif

about_p := Trials are not independent of one another, and neither are overlapping stages. p_naive \
	takes them to be, as the published analysis does, and often finds effects in pure noise. p \
	does not, and the stars follow it.

$(OUT)/report.html: $(sections) $(call remember,$(work)/report.settings,$(TITLE) $(ABOUT))
	plot-export --title $(call quote,$(TITLE)) --caption $(call quote,$(strip $(ABOUT) $(about_p))) \
		-o $@ $(sections)
	echo "the report is $@"
