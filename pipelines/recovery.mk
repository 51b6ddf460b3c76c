# How many trials does a window need? Parameter and model recovery in the pigeon task:
#
#     make -j -f recovery.mk [LEVEL=0.85] [WINDOWS='100 200 400'] [RUNS=500] [TASK='--pay-plus 0.7']
#
# Learners of each model are drawn from the priors, play as many trials as a window has, and are
# fitted by both models. recovery/report.html has the result; peck-pigeon(7) says how to read it.

PIPELINES := $(dir $(lastword $(MAKEFILE_LIST)))
include $(PIPELINES)common.mk

OUT ?= recovery
LEVEL ?= 0.85
WINDOWS ?= 50 100 200 400 800 1600 3200
RUNS ?= 500
TASK ?=

work := $(OUT)/work
settings := $(call remember,$(work)/settings,$(RUNS) $(TASK))
fitted := $(foreach model,one two,$(WINDOWS:%=$(work)/$(model)_%.peck))

.SILENT:

$(OUT)/report.html: $(OUT)/recovery.svg $(OUT)/smallest-window.html $(OUT)/recovery.html
	plot-export --title 'Parameter and model recovery' -o $@ $^ --caption "$(RUNS) learners for \
	each model and window, with rates from Beta(1.1, 1.1) and beta from Gamma(shape 1.2, scale 5)."
	echo "the report is $@"

# $(call recover,MODEL,RIVAL), for a window of $* trials.
recover = simulate bandit $(TASK) --draw $(1) --runs $(RUNS) --trials $* --seed $* | \
	qlearn --by run --arms S+,S- --model $(1) | \
	qlearn --by run --arms S+,S- --model $(2) --prefix rival_ | \
	derive --where 0 | derive -t fits --by run --join truth | \
	derive -t fits --by run --join rival_fits window=$* \
		'chosen=log_evidence > rival_fits.log_evidence' -o $@

$(work)/one_%.peck: $(settings)
	$(call recover,one-rate,two-rate)

$(work)/two_%.peck: $(settings)
	$(call recover,two-rate,one-rate)

$(work)/fitted.peck: $(fitted) $(call remember,$(work)/windows,$(WINDOWS))
	acquire $(fitted) -o $@

parameters := alpha_pos,alpha_neg,bias,beta
truths := truth.true_alpha_pos,truth.true_alpha_neg,truth.true_bias,truth.true_beta

$(work)/parameters.csv: $(work)/fitted.peck
	correlate -i $< -t fits --by model,window --method pearson --independent \
		--y $(parameters) --x $(truths) | \
	derive -t correlations --rename score=rho,low=rho_low,high=rho_high \
		--where "x == paste('truth.true_', y) and (model == 'two-rate' or y in ('alpha_pos', 'beta'))" \
		"measure=if(model == 'one-rate' and y == 'alpha_pos', 'alpha', y)" | \
	plot-export --columns model,measure,window,score,low,high -o $@

$(work)/models.csv: $(work)/fitted.peck
	summarize -i $< -t fits --by model,window --y chosen | \
	derive -t summary "measure='model'" score=chosen_mean \
		'low=score - 1.96 * chosen_sem' 'high=score + 1.96 * chosen_sem' | \
	plot-export --columns model,measure,window,score,low,high -o $@

scores := $(work)/parameters.csv $(work)/models.csv
level := $(call remember,$(work)/level,$(LEVEL))

$(OUT)/recovery.svg: $(scores) $(level)
	acquire $(scores) | plot-export -o $@ -o $(@:.svg=.pdf) --x window --y score --low low \
		--high high --by measure --panel model --log x --y-line $(LEVEL) --y-range 0,1 \
		--x-label 'Trials in a window' --y-label Recovery --title 'Recovery by window size' \
		--caption "For a parameter, the correlation of fitted with true values. For the model, the \
		share of its learners for which it has the greater evidence. Bands are 95% intervals."

$(OUT)/recovery.html: $(scores)
	acquire $(scores) | plot-export -o $@ -o $(@:.html=.csv) --title 'The scores' \
		--columns model,measure,window,score,low,high

$(OUT)/smallest-window.html: $(scores) $(level)
	acquire $(scores) | derive 'enough=window when score >= $(LEVEL)' | \
	summarize --by model,measure --y enough --stats min | \
	derive -t summary --rename smallest_window=enough_min | \
	plot-export -o $@ -o $(@:.html=.csv) --title 'The smallest window that reaches $(LEVEL)' \
		--caption 'Empty where none of those tried does.'
