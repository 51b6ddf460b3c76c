# The neural half of the pigeon study. Part of pigeon.mk.

power := $(addprefix $(OUT)/,$(BAND)-follows.html $(BAND)-follows-by-subject.html \
	$(BAND)-models.html $(if $(MAP),value-map.svg value-clusters.html) \
	early-late.svg early-late.html choices-late.svg choices-late.html \
	$(addprefix $(BAND)-,by-session.svg by-choice.svg by-choice.html by-reward.svg by-reward.html \
	reward-early-late.html reward-change.html by-reward-plus.svg by-reward-plus.html) \
	spearman.svg spearman-across-subjects.html spearman.html \
	$(addprefix $(BAND)-,on-value.svg on-value-sessions.svg regressions.html regressions-sessions.html) \
	bad-channels.html rejected.html unmeasured.html)
sections += $(work)/power.html

$(work)/power.html: $(power)
	plot-export --title 'Band power' -o $@ $^

db := $(BAND)_db
db_label := '$(BAND) over baseline (dB)'
band_list := $(subst $() ,$(comma),$(band_names))

# Does power follow value itself? Value drives choice, and follows reward, so power that followed
# only those would correlate with it too. Each stage has its own fit, so the fitted values
# jump from one to the next; these jumps are left out.

held := "$$CHOICE,$$REWARD,last_reward"
coding = correlate --where pecked --method pearson --partial $(held) --factor stage
held_caption := Within stages, and with the choice, the reward and the last reward held constant.

$(OUT)/$(BAND)-follows.html: $(cohort)
	$(coding) -i $< --y $(db) --x "q_$$PLUS,q_$$MINUS" --unit subject | \
	$(table) --columns x,units,rho,rho_adjusted,p,p_corrected,stars,status \
		--title 'Does $(BAND) follow value?' \
		--caption "$(held_caption) p is across subjects, and allows for any trend that they share."

$(OUT)/$(BAND)-follows-by-subject.html: $(cohort)
	$(coding) -i $< --y $(db) --x "q_$$PLUS,q_$$MINUS" --by subject | \
	$(table) --columns subject,x,n,rho,rho_adjusted,p,p_corrected,stars,status \
		--title 'Does $(BAND) follow value, in each subject?' \
		--caption '$(held_caption) p is from the shift test.'

$(OUT)/$(BAND)-models.html: $(cohort)
	$(coding) -i $< --y $(db) --x "q_$$PLUS" --partial "one_rate_q_$$PLUS" --unit subject | \
	$(table) --columns x,units,rho,rho_adjusted,p,p_corrected,stars,status \
		--title "Does the $$MODEL value explain $(BAND) beyond the one-rate value?" \
		--caption "$(held_caption) So is the one-rate value."

# The map of a single recorded subject has the shift test.
map_units := $(if $(word 2,$(recorded)),--unit subject)
$(work)/value-map.peck: $(cohort)
	acquire $(subjects) | derive --keep subject,trial,session,stage,pecked,$(held),"q_$$PLUS" | \
	derive -t map_power --join trials --by subject,trial | \
	$(coding) -t map_power --y db --x "q_$$PLUS" $(map_units) --drop-input -o $@

$(OUT)/value-map.svg: $(work)/value-map.peck
	$(figure) -i $< --plot heat --z rho_adjusted --x-line 0 --x-label 'Time from the outcome (s)' \
		--z-label 'Adjusted correlation' --title "Where power follows the value of $$PLUS" \
		--caption '$(held_caption) Clusters that pass are outlined.'

$(OUT)/value-clusters.html: $(work)/value-map.peck
	$(table) -i $< -t clusters --where 'cluster <= 5 or p <= 0.05' --title 'The strongest clusters' \
		--columns cluster,mass,p,lag_first,lag_last,frequency_first,frequency_last

# All bands (the paper's figure 3a). Early and late are the first and the last stage.

bands = derive -i $< --where pecked --replace $(foreach band,$(band_names),$(band)=$(band)_db) | \
	contrast --y $(band_list) --unit subject
band_bars = $(figure) --plot bar --x variable --x-label Band --y-label 'Power over baseline (dB)' \
	--caption "Mean and SEM across subjects, with paired t-tests corrected for the bands."
early_late = $(bands) --by "$$CHOICE" --between period --levels Late,Early
choices_late = $(bands) --where "period == 'Late'" --between "$$CHOICE" --levels "$$PLUS,$$MINUS"

$(OUT)/early-late.svg: $(cohort)
	$(early_late) | $(band_bars) --y mean_b,mean_a --error sem_b,sem_a --labels Early,Late \
		--panel "$$CHOICE" --order "$$PLUS,$$MINUS" --title 'Early and late in learning'

$(OUT)/early-late.html: $(cohort)
	$(early_late) | $(table) --columns "$$CHOICE" $(contrast_columns) \
		--title 'Late less early power, in dB' \
		--caption 'A rise may come from learning, or from anything else that changes with time.'

$(OUT)/choices-late.svg: $(cohort)
	$(choices_late) | $(band_bars) --y mean_a,mean_b --error sem_a,sem_b --labels "$$PLUS,$$MINUS" \
		--title 'The two choices, late in learning'

$(OUT)/choices-late.html: $(cohort)
	$(choices_late) | $(table) $(contrast_columns) \
		--title "Power after $$PLUS less power after $$MINUS in the last stage (dB)"

# One band through learning (figures 3b to 3d).

outcomes = derive -i $< --where pecked --replace "outcome=if(rewarded, 'Reward', 'No reward')"
by_session = summarize --y $(db) --unit subject --by session
session_lines = $(figure) --x session --y $(db)_mean --error $(db)_sem --x-label Session \
	--y-label $(db_label) --caption 'Mean and SEM across subjects.'
interleaved = contrast --by subject --y $(db) --interleaved
interleaved_table = $(table) --columns subject,a,b,mean_a,mean_b,p,p_naive,stars,status \
	--caption 'In dB. p is from the shift test.'
reward_levels := --between outcome --levels 'Reward,No reward'

$(OUT)/$(BAND)-by-session.svg: $(cohort)
	$(by_session) -i $< | $(session_lines) --title '$(BAND) by session'

$(OUT)/$(BAND)-by-choice.svg: $(cohort)
	$(by_session) -i $< --where pecked --by "$$CHOICE" | \
	$(session_lines) --by "$$CHOICE" --order "$$PLUS,$$MINUS" --title '$(BAND) by choice'

$(OUT)/$(BAND)-by-choice.html: $(cohort)
	$(interleaved) -i $< --between "$$CHOICE" --levels "$$PLUS,$$MINUS" | \
	$(interleaved_table) --title '$(BAND) by choice, in each subject'

$(OUT)/$(BAND)-by-reward.svg: $(cohort)
	$(outcomes) | $(by_session) --by outcome | \
	$(session_lines) --by outcome --order Reward --title '$(BAND) by reward'

$(OUT)/$(BAND)-by-reward.html: $(cohort)
	$(outcomes) | $(interleaved) $(reward_levels) | \
	$(interleaved_table) --title '$(BAND) by reward, in each subject'

$(OUT)/$(BAND)-reward-early-late.html: $(cohort)
	$(outcomes) | contrast --where 'not missing(period)' --by period --y $(db) $(reward_levels) \
		--unit subject | \
	$(table) --columns period $(contrast_columns) --title 'Reward less no reward, early and late (dB)'

$(OUT)/$(BAND)-reward-change.html: $(cohort)
	$(outcomes) | contrast --where 'not missing(period)' --by subject,period --y $(db) \
		$(reward_levels) --prefix each_ | \
	derive -t each_contrasts --rename reward_effect=difference | \
	contrast -t each_contrasts --y reward_effect --between period --levels Early,Late --unit subject | \
	$(table) --columns variable,n_a,difference,difference_low,difference_high,p,stars \
		--title 'Is the effect of reward greater early than late?' \
		--caption 'An effect that passes early and not late need not have changed. This tests it.'

$(OUT)/$(BAND)-by-reward-plus.svg: $(cohort)
	$(outcomes) | $(by_session) --where chose_plus --by outcome | \
	$(session_lines) --by outcome --order Reward --title "$(BAND) by reward after $$PLUS"

$(OUT)/$(BAND)-by-reward-plus.html: $(cohort)
	$(outcomes) | contrast --where chose_plus --y $(db) $(reward_levels) --unit subject | \
	$(table) $(contrast_columns) --title "Reward less no reward after $$PLUS (dB)" \
		--caption 'A large p does not show that there is no effect; the interval bounds it.'

# The published correlations and regressions (table 1 and figure 4), on the ratio to the baseline and
# with nothing held constant.

estimates := $(one_rate_values),$(values)
spearman = correlate -i $< --y $(BAND) --x $(estimates)
not_coding := Nothing is held constant, so power that follows choice or reward shows here too.

$(OUT)/spearman.svg: $(cohort)
	$(spearman) --by subject | summarize -t correlations --by x --y rho | \
	$(figure) --plot bar --x x --y rho_mean --error rho_sem --x-label '' \
		--y-label "Spearman's ρ with $(BAND)" --title 'What $(BAND) correlates with' \
		--caption 'Mean and SEM across subjects. Descriptive only: a shared trend shows here too.'

$(OUT)/spearman-across-subjects.html: $(cohort)
	$(spearman) --unit subject | \
	$(table) --columns x,units,rho,rho_low,rho_high,rho_adjusted,p,p_corrected,p_naive,stars \
		--title "Spearman's correlation with $(BAND), across subjects" --caption '$(not_coding)'

$(OUT)/spearman.html: $(cohort)
	$(spearman) --by subject | $(table) --columns subject,x,n,rho,p,p_corrected,p_naive,stars \
		--title "Spearman's correlation with $(BAND), in each subject" --caption '$(not_coding)'

session_means = summarize -i $< --by subject,session --y $(BAND),$(estimates) --stats mean | \
	derive -t summary --rename $(BAND)=$(BAND)_mean $(foreach name,rpe "q_$$PLUS" "q_$$MINUS", \
	--rename $(name)=$(name)_mean,one_rate_$(name)=one_rate_$(name)_mean)
on_value = $(figure) --plot scatter --fit --x $(estimates) --y $(BAND) --across 3 \
	--y-label '$(BAND) / baseline'
regressions = correlate --method pearson --y $(BAND) --x $(estimates) --unit subject
regression_columns := --columns x,n,slope,slope_low,slope_high,intercept,r2,p,p_corrected,p_naive,stars

$(OUT)/$(BAND)-on-value.svg: $(cohort)
	$(on_value) -i $< -t trials --title '$(BAND) against each estimate, by trial' \
		--caption 'All subjects. The one-rate model is above, and the study model below.'

$(OUT)/$(BAND)-on-value-sessions.svg: $(cohort)
	$(session_means) | $(on_value) --title '$(BAND) against each estimate, by session' \
		--caption 'A point for each session of each subject.'

$(OUT)/$(BAND)-regressions.html: $(cohort)
	$(regressions) -i $< | $(table) $(regression_columns) --title 'Regressions of $(BAND), by trial' \
		--caption "Means of the subjects' own regressions. $(not_coding)"

$(OUT)/$(BAND)-regressions-sessions.html: $(cohort)
	$(session_means) | $(regressions) -t summary | \
	$(table) $(regression_columns) --title 'Regressions of $(BAND), by session' \
		--caption 'Averaging removes noise, so r2 is larger than by trial.'

# What was left out.

set_aside := $(if $(filter --set-aside,$(QUALITY_FLAGS)),$(comma)set_aside)
$(OUT)/bad-channels.html: $(cohort)
	$(table) -i $< -t quality --where "role == 'neural' and quality_status != 'ok'" \
		--columns subject,session,channel,quality_status,bridged_to$(set_aside) --title 'Bad channels' \
		--caption 'See quality(1). Those that are set aside are left out of every mean.'

$(OUT)/rejected.html: $(cohort)
	summarize -i $< --by subject --y trial,$(band_list) --stats n | \
	$(table) --title 'Trials with power' \
		--caption 'All trials, and those left in each band after misses, edges and rejection.'

$(OUT)/unmeasured.html: $(cohort)
	summarize -i $< --where "bandpower_status != 'ok'" --by subject,bandpower_status \
		--y trial --stats n | \
	derive -t summary --rename reason=bandpower_status,trials=trial_n | \
	$(table) --title 'Trials without power' --caption 'See bandpower(1). A miss has no time.'
