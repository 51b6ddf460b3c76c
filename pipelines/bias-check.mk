# Does a learning-rate bias survive another first value, and the habits that can pass for one?
#
#     make -j -f bias-check.mk TRIALS='FILE...' BY=COLS [SETTING=VALUE...]
#
# The cohort's bias is estimated under eight sets of assumptions. It deserves trust when its
# interval stays clear of zero, and two rates keep their advantage over one, under all of them.
#
#     TRIALS         trial tables or saved streams, as words of a shell command
#     BY             the columns that name a subject
#     QLEARN_FLAGS   the rest of the design, such as --choice, --arms, --context and --reset
#     ACQUIRE_FLAGS  how to read the files, such as --encoding
#     Q0, OTHER_Q0   the first value assumed (0), and the one to try instead (0.5)
#     VARIANTS       which to try, of: usual other_q0 fitted_q0 stickiness forgetting both trace lapse
#     OUT            the folder for report.html, bias.svg, summary.csv and subjects.csv (bias-check)

PIPELINES := $(dir $(lastword $(MAKEFILE_LIST)))
include $(PIPELINES)common.mk
$(call verbatim,QLEARN_FLAGS)

QLEARN_FLAGS ?=
Q0 ?= 0
OTHER_Q0 ?= 0.5
VARIANTS ?= usual other_q0 fitted_q0 stickiness forgetting both trace lapse
OUT ?= bias-check
include $(PIPELINES)models/trials.mk

usual := --q0 $(Q0)
other_q0 := --q0 $(OTHER_Q0)
fitted_q0 := --q0 fit
stickiness := $(usual) --with stickiness
forgetting := $(usual) --with forgetting
both := $(usual) --with stickiness,forgetting
trace := $(usual) --with trace
lapse := $(usual) --with lapse
$(foreach variant,$(VARIANTS),$(if $($(variant)),,$(error VARIANTS: there is no $(variant))))

fit := qlearn $(by) $(QLEARN_FLAGS)
fit_settings := $(call remember,$(work)/fit.settings,$(fit) $(Q0) $(OTHER_Q0))
fitted := $(VARIANTS:%=$(work)/%.peck)

# The tables that are merged across variants are two_fits, with a row a subject, and two_cohort.
$(fitted): $(work)/%.peck: $(work)/trials.peck $(fit_settings)
	echo "fitting $*"
	$(fit) $($*) -i $< --model one-rate --prefix one_ | \
	$(fit) $($*) --model two-rate --prefix two_ --prior cohort | \
	derive -t two_fits $(by) --join one_fits "variant='$(subst _, ,$*)'" 'optimist = bias > 0' \
		'bic_gain = one_fits.bic - bic' 'evidence_gain = log_evidence - one_fits.log_evidence' | \
	summarize -t two_fits --y optimist,bic_gain,evidence_gain,log_evidence --stats n,sum | \
	derive -t two_draws 'above = bias > 0' | \
	summarize -t two_draws --y above --stats n,sum --prefix draws_ | \
	derive -t two_cohort --where "parameter == 'bias'" --join draws_summary \
		'p = min(1, 2 * (1 + min(above_sum, above_n - above_sum)) / (1 + above_n))' | \
	derive -t two_cohort --join summary "variant='$(subst _, ,$*)'" \
		--rename bias=centre,bias_low=centre_low,bias_high=centre_high \
		--rename subjects=summary.optimist_n,optimists=summary.optimist_sum \
		--rename bic_gain=summary.bic_gain_sum,evidence_gain=summary.evidence_gain_sum \
		--rename log_evidence=summary.log_evidence_sum -o $@

$(work)/all.peck: $(fitted) $(call remember,$(work)/variants,$(VARIANTS))
	acquire $(fitted) -o $@

extras := $(if $(filter stickiness both,$(VARIANTS)),stickiness) \
	$(if $(filter forgetting both,$(VARIANTS)),decay) $(filter lapse,$(VARIANTS)) \
	$(if $(filter trace,$(VARIANTS)),trace_rate trace_weight)

$(OUT)/subjects.csv: $(work)/all.peck
	plot-export -i $< -t two_fits -o $@ --columns variant,$(call quote,$(BY)) \
		--columns n,alpha_pos,alpha_neg,bias,bias_low,bias_high,beta,q0 \
		$(extras:%=--columns %) \
		--columns bic,log_evidence,bic_gain,evidence_gain,flags

$(OUT)/summary.html: $(work)/all.peck
	plot-export -i $< -t two_cohort -o $@ -o $(@:.html=.csv) \
		--title 'The cohort under each assumption' \
		--columns variant,subjects,optimists,bias,bias_low,bias_high,p \
		--columns bic_gain,evidence_gain,log_evidence \
		--caption "The bias is that of the cohort's centre, and p is twice the posterior \
		probability that it has the other sign. Optimists are the subjects whose own bias is \
		probably positive. The gains in BIC and log evidence are summed over subjects, and are \
		positive where two rates do better than one. The variant with the highest log evidence \
		describes the cohort best, so weigh its bias most."

$(OUT)/bias.svg: $(work)/all.peck
	plot-export -i $< -t two_cohort -o $@ --plot bar --x variant --y bias --low bias_low \
		--high bias_high --stars p --y-line 0 --x-label Assumptions --y-label Bias \
		--title "The cohort's bias" \
		--caption "alpha_pos - alpha_neg at the centre of the cohort, with its 95% interval."

$(OUT)/report.html: $(OUT)/bias.svg $(OUT)/summary.html $(OUT)/subjects.csv
	plot-export -o $@ $(filter-out %.csv,$^) --title 'Does the bias survive?' \
		--caption "Usually values start at $(Q0). The other variants start them at $(OTHER_Q0), \
		fit that value, or add stickiness, forgetting, both of those, a trace of past choices, or \
		lapses. Each of these can pass for a bias when a model leaves it out."
	echo "see $@"
