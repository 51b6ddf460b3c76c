# How many trials does a window need? Parameter and model recovery in the pigeon task:
#
#     make -j -f recovery.mk [LEVEL=0.85] [WINDOWS='100 200 400'] [RUNS=500] [TASK='--pay-plus 0.7']
#
# Learners of each model are drawn from the priors, play as many trials as a window has, and are
# fitted by both models. recovery/report.html has the result; peck-pigeon(7) says how to read it.
# For any other task or model, use models.mk.

PIPELINES := $(dir $(lastword $(MAKEFILE_LIST)))
include $(PIPELINES)common.mk
include $(PIPELINES)models/scores.mk

OUT ?= recovery
LEVEL ?= 0.85
WINDOWS ?= 50 100 200 400 800 1600 3200
RUNS ?= 500
TASK ?=

work := $(OUT)/work
settings := $(call remember,$(work)/settings,$(RUNS) $(TASK))
scored := $(foreach model,one two,$(WINDOWS:%=$(work)/$(model)_%.csv))

.SILENT:

$(OUT)/report.html: $(OUT)/recovery.svg $(OUT)/smallest-window.html $(OUT)/recovery.html
	plot-export --title 'Parameter and model recovery' -o $@ $^ --caption "$(RUNS) learners for \
	each model and window, with rates from Beta(1.1, 1.1) and beta from Gamma(shape 1.2, scale 5)."
	echo "the report is $@"

columns := --columns model,measure,window,score,low,high

# $(call recover,MODEL,RIVAL,PARAMETERS), for a window of $* trials.
define recover
simulate bandit $(TASK) --draw $(1) --runs $(RUNS) --trials $* --seed $* | \
qlearn --by run --arms S+,S- --model $(1) | \
qlearn --by run --arms S+,S- --model $(2) --prefix rival_ | \
derive --where 0 | derive -t truth true_alpha=true_alpha_pos -o $(@:.csv=.peck)
acquire $(@:.csv=.peck) | $(call pair_with_truth,fits,run,$(3)) | $(call score_parameters,fits) | \
derive -t correlations window=$* | plot-export $(columns) >$@
acquire $(@:.csv=.peck) | $(call score_models,) | \
derive -t evidence --where "model == '$(1)'" "measure = 'model'" window=$* \
	'error = 1.96 * sqrt(score * (1 - score) / subjects)' low=score-error high=score+error | \
plot-export $(columns) | tail -n +2 >>$@
endef

one_rate_parameters := alpha,beta
two_rate_parameters := alpha_pos,alpha_neg,bias,beta

$(work)/one_%.csv: $(settings)
	$(call recover,one-rate,two-rate,$(one_rate_parameters))

$(work)/two_%.csv: $(settings)
	$(call recover,two-rate,one-rate,$(two_rate_parameters))

scores := $(work)/scores.peck
$(scores): $(scored) $(call remember,$(work)/windows,$(WINDOWS))
	acquire $(scored) -o $@

level := $(call remember,$(work)/level,$(LEVEL))

$(OUT)/recovery.svg: $(scores) $(level)
	plot-export -i $< -o $@ -o $(@:.svg=.pdf) --x window --y score --low low \
		--high high --by measure --panel model --log x --y-line $(LEVEL) --y-range 0,1 \
		--x-label 'Trials in a window' --y-label Recovery --title 'Recovery by window size' \
		--caption "For a parameter, the correlation of fitted with true values. For the model, the \
		share of its learners for which it has the greater evidence. Bands are 95% intervals."

$(OUT)/recovery.html: $(scores)
	plot-export -i $< -o $@ -o $(@:.html=.csv) --title 'The scores' $(columns)

$(OUT)/smallest-window.html: $(scores) $(level)
	derive -i $< 'enough=window when score >= $(LEVEL)' | \
	summarize --by model,measure --y enough --stats min | \
	derive -t summary --rename smallest_window=enough_min | \
	plot-export -o $@ -o $(@:.html=.csv) --title 'The smallest window that reaches $(LEVEL)' \
		--caption 'Empty where none of those tried does.'
