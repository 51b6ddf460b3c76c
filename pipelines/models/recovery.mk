# The part of models.mk that simulates new cohorts from each model's posterior, on the same task,
# and fits every model to each subject alone.

recovery_settings := $(call remember,$(work)/recovery.settings,$(TASK) $(RECOVERY_RUNS))
learner := replica,$(call quote,$(BY))

$(work)/refitted_%.peck: $(fitted) $(work)/task.jsonl $(recovery_settings) $(listed)
	echo recovering $(call quote,$(word $*,$(MODELS)))
	$(call simulate,draws,$(RECOVERY_RUNS)) | \
	$(foreach number,$(numbers),qlearn --by $(learner) $(call model,$(number)) --prefix m$(number)_ |) \
	derive --where 0 -o $@

$(work)/paired_%.peck: $(work)/refitted_%.peck $(work)/names_%
	acquire $< | $(call pair_with_truth,m$*_fits,$(learner),"$$(<$(work)/names_$*)") -o $@

$(work)/parameters_%.csv: $(work)/paired_%.peck
	acquire $< | $(call score_parameters,m$*_fits) | \
	plot-export -o $@ --columns model,measure,n,score,low,high

$(OUT)/recovery_%.svg: $(work)/paired_%.peck
	plot-export -i $< -o $@ --plot scatter --x true --y fitted --panel variable --free --diagonal \
		--x-label True --y-label Fitted --title 'Recovery under '$(call quote,$(word $*,$(MODELS))) \
		--caption 'A point for each simulated subject, fitted alone.'

$(OUT)/parameter-recovery.html: $(numbers:%=$(work)/parameters_%.csv) $(listed)
	acquire $(filter %.csv,$^) | derive --rename parameter=measure,correlation=score \
		--keep model,parameter,n,correlation,low,high | \
	plot-export -o $@ -o $(@:.html=.csv) --title 'Can the parameters be recovered?' \
		--caption "The correlation of fitted with true values, and its 95% interval. It is low \
		where subjects hardly differ, or where the task says little about a parameter."

$(work)/models_%.csv: $(work)/refitted_%.peck
	acquire $< | $(call score_models,--by replica) | \
	summarize -t evidence --by model --y score,protected_exceedance --stats mean | \
	derive -t summary $(call quote,simulated = $(call as_label,$(word $*,$(MODELS)))) \
		--rename fitted=model,share_won=score_mean,protected_exceedance=protected_exceedance_mean | \
	plot-export -o $@ --columns simulated,fitted,share_won,protected_exceedance

$(OUT)/model-recovery.html: $(numbers:%=$(work)/models_%.csv) $(listed)
	acquire $(filter %.csv,$^) | derive --keep simulated,fitted,share_won,protected_exceedance | \
	plot-export -o $@ -o $(@:.html=.csv) --title 'Can the models be told apart?' \
		--caption "For cohorts simulated from each model: the share of subjects that each fitted \
		model wins, and its mean protected exceedance. Both should be highest for the model itself."

$(work)/recovery.html: $(if $(compared),$(OUT)/model-recovery.html) $(OUT)/parameter-recovery.html \
		$(numbers:%=$(OUT)/recovery_%.svg)
	plot-export -o $@ --title Recovery $^ --caption "$(RECOVERY_RUNS) new cohorts were drawn from \
	each model's posterior, played the same trials, and were fitted by every model."
