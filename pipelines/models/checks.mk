# The part of models.mk that lets each model play in the subjects' places, and compares the two.

comma := ,
choice := $(call as_column,$(CHOICE))
misses := $(subst $(comma),'$(comma)',$(call as_label,$(MISSED)))
answered := not missing($(choice)) $(if $(MISSED),and not ($(choice) in ($(misses))))
stayed := $(choice) == previous($(choice)) when previous($(call as_column,$(REWARD)))

# CORRECT names a column if the table has one, and otherwise an arm.
correct = "$$(if plot-export -i $(work)/task.peck --columns $(call quote,$(CORRECT)) &>/dev/null; \
	then echo $(call quote,$(call as_column,$(CORRECT))); \
	else echo $(call quote,$(call as_label,$(CORRECT))); fi)"
measures = $(or $(MEASURES),$(call quote,stay_after_win = $(stayed) > 0) \
	$(call quote,stay_after_loss = $(stayed) <= 0) \
	$(if $(CORRECT),$(call quote,accuracy = $(choice) == )$(correct)))
episode := --by replica $(by) $(call option,by,$(RESET))
check_settings := $(call remember,$(work)/check.settings,$(measures) $(answered) $(episode) \
	$(CONTEXT) $(TASK) $(CHECK_RUNS))

# Trials go in about ten bins, counted from each reset.
$(work)/bin: $(work)/task.peck $(check_settings)
	derive -i $< --replace replica=0 | derive $(episode) --replace 'place_in_episode = row()' | \
	summarize --y place_in_episode --stats median | \
	derive -t summary 'width = ceil(place_in_episode_median / 5)' | \
	plot-export --columns width | tail -n 1 >$@

# $(call course,NAME): each measure's mean in each bin, and its SD over the replicas.
course = derive $(episode) --replace 'place_in_episode = row()' | \
	derive $(episode) $(call option,by,$(CONTEXT)) --prefix mean_ \
		$(if $(MEASURES),,--where $(call quote,$(answered))) $(measures) | \
	summarize --unit replica --bin place_in_episode --width "$$(<$(work)/bin)" --y 'mean_*' \
		--long --stats mean,sd --drop-input | \
	derive -t summary $(call quote,source = $(call as_label,$(1))) \
		--rename measure=variable 'error = 1.96 * sd'

$(work)/course_0.peck: $(work)/task.peck $(work)/bin
	derive -i $< --replace replica=0 | $(call course,Subjects) -o $@

$(work)/course_%.peck: $(work)/fitted_%.peck $(work)/task.jsonl $(work)/bin
	$(call simulate,fits,$(CHECK_RUNS)) | $(call course,$(word $*,$(MODELS))) -o $@

$(OUT)/checks.svg: $(work)/course_0.peck $(numbers:%=$(work)/course_%.peck) $(listed)
	acquire $(filter %.peck,$^) | derive -t summary --rename trial=place_in_episode -o $(work)/courses.peck
	plot-export -i $(work)/courses.peck -o $(@:.svg=.csv) --columns source,measure,trial,mean,sd
	plot-export -i $(work)/courses.peck -o $@ --x trial --y mean --error error --by source \
		--panel measure --across 2 --free --x-label Trial --y-label Mean --title 'Subjects and models' \
		--caption "Each model played the task $(CHECK_RUNS) times with the subjects' fitted \
		parameters. A band holds 95% of those cohorts' means. Where the subjects' line stays \
		outside a band, that model is missing something."

$(work)/checks.html: $(OUT)/checks.svg
	plot-export -o $@ --title 'Predictive checks' $<
