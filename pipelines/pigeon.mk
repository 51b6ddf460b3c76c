# The pigeon study: every analysis and figure, from a table of sessions to results/report.html.
#
#     make -j -f pigeon.mk [SETTING=VALUE...]
#
# peck-pigeon(7) describes the table, the settings and the results. This file goes from recordings
# to one table of all trials; pigeon/behaviour.mk and pigeon/power.mk make the results from that.

PIPELINES := $(dir $(lastword $(MAKEFILE_LIST)))
include $(PIPELINES)common.mk

# Names and text. Recipes read these as shell variables, such as "$$CHOICE", so they stay text.
names := SESSIONS TITLE ABOUT CHOICE REWARD PLUS MINUS BEST_COLUMN OUTCOME_TIME ITI_TIME SYNC_TIME MODEL
$(call verbatim,$(names) ACQUIRE_FLAGS QLEARN_FLAGS)

SESSIONS ?= sessions.csv
OUT ?= results
TITLE ?= Learning-rate bias and $(BAND) power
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

# Preprocessing. PREPROCESS is any pipeline of signal filters, such as `reref | notch auto`.
ACQUIRE_FLAGS ?=
RATE ?= 1000
QUALITY_FLAGS ?= --set-aside
MAINS ?= auto
PREPROCESS ?= bandpass --low 1 | notch $(MAINS)

# Power. BAND is the one that is related to value, and an empty MAP leaves the map out.
BANDS ?= theta=5,8 alpha=9,12 beta=13,30 gamma=31,80
BAND ?= gamma
WINDOW ?= 0,0.5
BASELINE_WINDOW ?= 3,3.5
MAP ?= --window -0.5,1 --every 0.1 --spectrum 5,95 --resolution 5

# The model, which is compared with one-rate. WITH adds habits, such as stickiness, to both.
MODEL ?= two-rate
WITH ?=
STAGES ?= 10
STAGE_TRIALS ?= 200
TASK ?= --pay-plus 0.8 --pay-minus 0.2
QLEARN_FLAGS ?=

# What runs each recording's pipeline, such as `srun --cpus-per-task 2`.
SRUN ?=

export $(names) BAND
.DEFAULT_GOAL := $(OUT)/report.html
.SILENT:
.SECONDEXPANSION:

comma := ,
percent := %
work := $(OUT)/work
scripts := $(PIPELINES)pigeon
band_names := $(foreach band,$(BANDS),$(firstword $(subst =, ,$(band))))
ifeq ($(filter $(BAND),$(band_names)),)
$(error BAND must be one of the BANDS, which are $(band_names))
endif

# Each session and subject gets a file such as work/sessions/Ada.01.sh or work/subjects/Ada.sh. It
# sets shell variables from the table of sessions, and changes when the data do.
planned := $(shell $(with_path) $(scripts)/plan $(call quote,$(SESSIONS)) $(work))
ifneq ($(.SHELLSTATUS),0)
$(error the table of sessions cannot be used)
endif
sessions := $(filter $(work)/sessions/%,$(planned))
subjects := $(filter $(work)/subjects/%,$(planned))
recorded := $(filter recorded,$(planned))

# 1. Each session: from its $recording and its $trials to power in each trial.

read_session ?= acquire $(ACQUIRE_FLAGS) "$$recording" "$$trials"
clean = downsample $(RATE) | quality $(or $(QUALITY_FLAGS),--keep-signal) | $(or $(PREPROCESS),cat)
synchronise = if [[ $$sync ]]; then \
	align --pulse "$$SYNC_TIME" --sync "label == $$sync" --times "$$OUTCOME_TIME,$$ITI_TIME"; \
	else cat; fi
times = --at "$$OUTCOME_TIME$${sync:+_aligned}" \
	--baseline "$$ITI_TIME$${sync:+_aligned}" --baseline-window $(BASELINE_WINDOW)
map_power = bandpower $(times) $(MAP) --prefix map_ --keep-signal | \
	derive -t map_power --rename lag=map_lag,frequency=map_frequency,db=map_db \
	--keep trial,lag,frequency,db
band_power = bandpower $(times) --window $(WINDOW) $(BANDS:%=--band %)
measure = $(read_session) | $(clean) | $(synchronise) | $(if $(MAP),$(map_power) |) $(band_power)

session_settings := $(call remember,$(work)/session.settings,$(measure) \
	$(OUTCOME_TIME) $(ITI_TIME) $(SYNC_TIME))

$(sessions): private SHELL := $(strip $(SRUN) bash)
$(sessions): %.peck: %.sh $(session_settings)
	. $<; printf 'reading %q\n' "$$trials"; \
	if [[ $$recording ]]; then $(measure) -o $@; $(scripts)/check-power $@ "$$trials"; \
	else acquire $(ACQUIRE_FLAGS) "$$trials" -o $@; fi

# 2. Each $subject: its sessions in order, both models, and the columns that the results need.

export choice_column := $(call as_column,$(CHOICE))
export reward_column := $(call as_column,$(REWARD))
export plus_label := $(call as_label,$(PLUS))
export best_arm := $(if $(BEST_COLUMN),$(call as_column,$(BEST_COLUMN)),$(plus_label))

learn = qlearn --by subject --choice "$$CHOICE" --reward "$$REWARD" --arms "$$PLUS,$$MINUS" \
	$(WITH:%=--with %)
by_stage = --correct best_arm --stages $(STAGES) --window $(STAGE_TRIALS) $(QLEARN_FLAGS)
label = derive --replace "subject=$$subject" "best_arm=$$best_arm"
fit = $(learn) $(by_stage) --model one-rate --prefix one_rate_ --resamples 0 | \
	$(learn) $(by_stage) --model "$$MODEL"
describe = derive --replace 'pecked=not missing(p_choice)' \
	"chose_best=$$choice_column == best_arm when pecked" \
	"chose_plus=$$choice_column == $$plus_label when pecked" \
	"rewarded=$$reward_column > 0 when pecked" \
	"last_reward=previous(fill($$reward_column when pecked))" \
	"period=if(stage == 1, 'Early', 'Late' when stage == $(STAGES))"
neural = reject | derive -t quality "subject=$$subject" \
	$(if $(MAP),| derive -t map_power "subject=$$subject")

subject_settings := $(call remember,$(work)/subject.settings,$(fit) $(neural) \
	$(CHOICE) $(REWARD) $(PLUS) $(MINUS) $(BEST_COLUMN) $(MODEL))

$(subjects): $(work)/subjects/%.peck: $(work)/subjects/%.sh $(subject_settings) \
		$$(filter $(work)/sessions/$$*.$$(percent),$(sessions))
	. $<; echo "fitting $$subject"; \
	acquire --concat $(filter %.peck,$^) | $(label) | \
	if [[ $$recorded ]]; then $(neural); else cat; fi | $(fit) | $(describe) -o $@

# 3. All subjects together.

without_maps := frames --drop map_power
cohort := $(work)/cohort.peck
$(cohort): $(subjects) $(call remember,$(work)/cohort.settings,$(subjects) $(BAND))
	acquire $(subjects) | $(without_maps) -o $@

# 4. The results. A figure is saved as SVG and PDF, and a table as HTML and CSV.

figure = plot-export -o $@ -o $(@:.svg=.pdf)
table = plot-export -o $@ -o $(@:.html=.csv)
values := "q_$$PLUS,q_$$MINUS,rpe"
one_rate_values := "one_rate_q_$$PLUS,one_rate_q_$$MINUS,one_rate_rpe"
contrast_columns := --columns variable,n_a,difference,difference_low,difference_high \
	--columns p,p_corrected,p_naive,stars

include $(scripts)/behaviour.mk
ifneq ($(recorded),)
include $(scripts)/power.mk
endif

$(OUT)/findings.txt: $(sections)
	$(scripts)/findings $(filter %.html,$(behaviour) $(power)) >$@

about_p := Trials are not independent of one another, and neither are overlapping stages. p_naive \
	takes them to be, as the published analysis does, and often finds effects in pure noise. p \
	does not. p_corrected also allows for the other tests in its table, and the stars follow it.

$(OUT)/report.html: $(OUT)/findings.txt $(call remember,$(work)/report.settings,$(TITLE) $(ABOUT))
	plot-export --title "$$TITLE" --caption "$$(cat $<) $$ABOUT $(about_p)" -o $@ $(sections)
	cat $<
	echo "the report is $@"
