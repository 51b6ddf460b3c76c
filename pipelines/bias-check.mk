# Does a learning-rate bias survive another first value, stickiness and forgetting?
#
#     make -j -f bias-check.mk TRIALS='FILE...' BY=COLS [SETTING=VALUE...]
#
# Each subject is fitted with one rate and with two, under six sets of assumptions. A bias deserves
# trust when it keeps its sign, and two rates keep their advantage, under all six.
#
#     TRIALS         trial tables or saved streams, as words of a shell command
#     BY             the columns that name a subject
#     QLEARN_FLAGS   the rest of the design, such as --choice, --arms, --context and --reset
#     ACQUIRE_FLAGS  how to read the files, such as --encoding
#     Q0, OTHER_Q0   the first value assumed (0), and the one to try instead (0.5)
#     OUT            the folder for report.html, bias.svg, summary.csv and subjects.csv (bias-check)

PIPELINES := $(dir $(lastword $(MAKEFILE_LIST)))
include $(PIPELINES)common.mk
$(call verbatim,TRIALS BY QLEARN_FLAGS ACQUIRE_FLAGS)

Q0 ?= 0
OTHER_Q0 ?= 0.5
OUT ?= bias-check

ifeq ($(and $(TRIALS),$(BY)),)
$(error give the trial tables as TRIALS=FILE, and the subjects' column as BY=NAME)
endif
ifneq ($(findstring cohort,$(QLEARN_FLAGS)),)
$(error a test across subjects needs independent fits; leave out --prior cohort)
endif

.DEFAULT_GOAL := $(OUT)/report.html
.SILENT:
work := $(OUT)/work

variants := usual other_q0 fitted_q0 stickiness forgetting both
usual := --q0 $(Q0)
other_q0 := --q0 $(OTHER_Q0)
fitted_q0 := --q0 fit
stickiness := $(usual) --with stickiness
forgetting := $(usual) --with forgetting
both := $(usual) --with stickiness,forgetting

# A checksum stands in for the files as prerequisites, so that their names may be anything.
read := acquire $(ACQUIRE_FLAGS) $(TRIALS)
contents := $(shell cksum $(TRIALS) 2>&1)
$(work)/trials.peck: $(call remember,$(work)/trials.settings,$(read) $(contents))
	$(read) -o $@

by := --by $(call quote,$(BY))
fit := qlearn $(by) $(QLEARN_FLAGS)
fit_settings := $(call remember,$(work)/fit.settings,$(fit) $(Q0) $(OTHER_Q0))

$(variants:%=$(work)/%.peck): $(work)/%.peck: $(work)/trials.peck $(fit_settings)
	echo "fitting $*"
	$(fit) $($*) -i $< --model one-rate --prefix one_ | \
	$(fit) $($*) --model two-rate --prefix two_ | \
	derive -t two_fits $(by) --join one_fits "variant='$(subst _, ,$*)'" 'optimist = bias > 0' \
		'bic_gain = one_fits.bic - bic' 'evidence_gain = log_evidence - one_fits.log_evidence' -o $@

$(work)/all.peck: $(variants:%=$(work)/%.peck)
	acquire $^ | \
	summarize -t two_fits --by variant --y optimist,bic_gain,evidence_gain,log_evidence --stats sum | \
	contrast -t two_fits --by variant --y bias --independent --test t | \
	derive -t contrasts --by variant --join summary --rename subjects=n_a,bias=difference \
		--rename bias_low=difference_low,bias_high=difference_high \
		--rename optimists=summary.optimist_sum,bic_gain=summary.bic_gain_sum \
		--rename evidence_gain=summary.evidence_gain_sum,log_evidence=summary.log_evidence_sum -o $@

$(OUT)/subjects.csv: $(work)/all.peck
	plot-export -i $< -t two_fits -o $@ --columns variant,$(call quote,$(BY)) \
		--columns n,alpha_pos,alpha_neg,bias,bias_low,bias_high,beta,q0,stickiness,decay \
		--columns bic,log_evidence,bic_gain,evidence_gain,flags

$(OUT)/summary.html: $(work)/all.peck
	plot-export -i $< -o $@ -o $(@:.html=.csv) --title 'The cohort under each assumption' \
		--columns variant,subjects,optimists,bias,bias_low,bias_high,p \
		--columns bic_gain,evidence_gain,log_evidence \
		--caption "Optimists are the subjects with a positive bias, and p is a t-test of the mean \
		against zero. The gains in BIC and log evidence are summed over subjects, and are \
		positive where two rates do better than one. Weigh them above p: where trials are few, even \
		unbiased learners get a fitted bias. The variant with the highest log evidence describes \
		the cohort best."

$(OUT)/bias.svg: $(work)/all.peck
	plot-export -i $< -o $@ --plot bar --x variant --y bias --low bias_low --high bias_high \
		--stars p --y-line 0 --x-label Assumptions --y-label Bias --title 'Mean bias' \
		--caption "The mean of alpha_pos - alpha_neg over subjects, with its 95% interval."

$(OUT)/report.html: $(OUT)/bias.svg $(OUT)/summary.html $(OUT)/subjects.csv
	plot-export -o $@ $(filter-out %.csv,$^) --title 'Does the bias survive?' \
		--caption "Usually values start at $(Q0). The other variants start them at $(OTHER_Q0), \
		fit that value, or add stickiness, forgetting or both. Each of these can pass for a bias \
		when a model leaves it out."
	echo "see $@"
