# The neural half of the pigeon study. Part of pigeon.mk.

power := $(addprefix $(OUT)/,gamma-follows.html spearman.svg spearman-across-subjects.html \
	spearman.html early-late.svg early-late.html choices-late.svg choices-late.html \
	gamma-by-session.svg gamma-by-choice.svg gamma-by-reward.svg gamma-by-reward-plus.svg \
	gamma-by-choice.html gamma-by-reward.html gamma-on-value.svg gamma-on-value-sessions.svg \
	gamma-regressions.html gamma-regressions-sessions.html rejected.html unmeasured.html)
sections += $(work)/power.html

$(work)/power.html: $(power)
	plot-export --title 'Band power' -o $@ $^

power_label := 'Power over baseline (dB)'
gamma_label := 'Gamma over baseline (dB)'
pecked := --where 'not missing(p_choice)'

# The four bands. Early and late are the first and the last stage.

bands = derive -i $< $(pecked) --keep subject,stage,$(call quote,$(CHOICE)),$(bands_db) | \
	derive --rename theta=theta_db,alpha=alpha_db,beta=beta_db,gamma=gamma_db | \
	contrast --y theta,alpha,beta,gamma --unit subject --test t --stars p_holm
bands_db := theta_db,alpha_db,beta_db,gamma_db
band_bars = $(figure) --plot bar --x variable --stars p_holm --x-label Band \
	--y-label $(power_label) \
	--caption "Mean and SEM across subjects, with paired t-tests after Holm's correction."
early_late = $(bands) --by $(call quote,$(CHOICE)) --between stage --levels $(STAGES),1
choices_late = $(bands) --where 'stage == $(STAGES)' --between $(call quote,$(CHOICE)) \
	--levels $(arms)

$(OUT)/early-late.svg: $(cohort)
	$(early_late) | $(band_bars) --y mean_b,mean_a --error sem_b,sem_a --labels Early,Late \
		--panel $(call quote,$(CHOICE)) --order $(arms) --title 'Early and late in learning'

$(OUT)/early-late.html: $(cohort)
	$(early_late) | $(table) --columns $(call quote,$(CHOICE)) $(contrast_columns) \
		--title 'Late less early power, in dB'

$(OUT)/choices-late.svg: $(cohort)
	$(choices_late) | $(band_bars) --y mean_a,mean_b --error sem_a,sem_b --labels $(arms) \
		--title 'The two choices, late in learning'

$(OUT)/choices-late.html: $(cohort)
	$(choices_late) | $(table) $(contrast_columns) \
		--title $(call quote,Power after $(PLUS) less power after $(MINUS) in the last stage (dB))

# Gamma through learning.

by_session = summarize -i $< --y gamma_db --unit subject --by session
session_lines = $(figure) --x session --y gamma_db_mean --error gamma_db_sem --x-label Session \
	--y-label $(gamma_label) --caption 'Mean and SEM across subjects.'

$(OUT)/gamma-by-session.svg: $(cohort)
	$(by_session) | $(session_lines) --title 'Gamma by session'

$(OUT)/gamma-by-choice.svg: $(cohort)
	$(by_session) $(pecked) --by $(call quote,$(CHOICE)) | \
	$(session_lines) --by $(call quote,$(CHOICE)) --order $(arms) --title 'Gamma by choice'

outcomes = derive -i $< $(pecked) --replace \
	$(call quote,outcome=if($(call as_column,$(REWARD)) > 0, 'Reward', 'No reward'))
by_reward = $(outcomes) | summarize --y gamma_db --unit subject --by session,outcome
reward_lines = $(session_lines) --by outcome --order Reward

$(OUT)/gamma-by-reward.svg: $(cohort)
	$(by_reward) | $(reward_lines) --title 'Gamma by reward'

$(OUT)/gamma-by-reward-plus.svg: $(cohort)
	$(by_reward) --where $(call quote,$(call as_column,$(CHOICE)) == $(call as_label,$(PLUS))) | \
	$(reward_lines) --title $(call quote,Gamma by reward after $(PLUS))

interleaved = contrast --by subject --y gamma_db --interleaved
interleaved_table = $(table) --columns subject,a,b,mean_a,mean_b,p,p_naive,stars,status \
	--caption 'In dB. p is from the shift test.'

$(OUT)/gamma-by-choice.html: $(cohort)
	$(interleaved) -i $< --between $(call quote,$(CHOICE)) --levels $(arms) | \
	$(interleaved_table) --title 'Gamma by choice, in each subject'

$(OUT)/gamma-by-reward.html: $(cohort)
	$(outcomes) | $(interleaved) --between outcome --levels 'Reward,No reward' | \
	$(interleaved_table) --title 'Gamma by reward, in each subject'

# Gamma and value. The measure is the published ratio to the baseline.

estimates := $(one_rate_values),$(values)
spearman = correlate -i $< --y gamma --x $(estimates)

$(OUT)/gamma-follows.html: $(cohort)
	correlate -i $< --by subject --y gamma --x $(values),$(one_rate_values) | \
	derive -t correlations --by subject 'first=row() == 1' 'plus=fill(rho when first)' \
		--rename rival=x | \
	contrast -t correlations --where 'not first' --by rival --y plus --against rho \
		--unit subject --test t | \
	derive -t contrasts --rename rho=mean_a,rival_rho=mean_b | \
	$(table) --columns rival,rho,rival_rho,difference_low,difference_high,p,p_holm,stars \
		--title $(call quote,Does gamma follow the two-rate value of $(PLUS) most closely?) \
		--caption "Paired t-tests of Spearman's rho across subjects. Names without a prefix are \
		those of the two-rate model."

$(OUT)/spearman.svg: $(cohort)
	$(spearman) --by subject | summarize -t correlations --by x --y rho | \
	$(figure) --plot bar --x x --y rho_mean --error rho_sem --x-label '' \
		--y-label "Spearman's ρ with gamma" --title 'What gamma follows' \
		--caption 'Mean and SEM across subjects.'

$(OUT)/spearman-across-subjects.html: $(cohort)
	$(spearman) --unit subject | \
	$(table) --columns x,units,rho,rho_low,rho_high,p,p_holm,p_naive,stars \
		--title "Spearman's correlation with gamma, across subjects" \
		--caption "p shows that a correlation recurs from subject to subject. A trend that all \
		share would do so too, which the next table guards against."

$(OUT)/spearman.html: $(cohort)
	$(spearman) --by subject | $(table) --columns subject,x,n,rho,p,p_naive,stars \
		--title "Spearman's correlation with gamma, in each subject" \
		--caption 'p is from the shift test.'

session_means = summarize -i $< --by subject,session --y gamma,$(estimates) --stats mean | \
	derive -t summary --rename gamma=gamma_mean $(foreach model,one_rate_ '', \
	--rename $(model)rpe=$(model)rpe_mean $(foreach arm,PLUS MINUS, \
	--rename $(model)q_$(call quote,$($(arm)))=$(model)q_$(call quote,$($(arm)))_mean))
on_value = $(figure) --plot scatter --fit --x $(estimates) --y gamma --across 3 \
	--y-label 'Gamma / baseline'
regressions = correlate --method pearson --y gamma --x $(estimates) --unit subject
regression_columns := --columns x,n,slope,slope_low,slope_high,intercept,r2,p,p_naive,stars

$(OUT)/gamma-on-value.svg: $(cohort)
	$(on_value) -i $< -t trials --title 'Gamma against each estimate, by trial' \
		--caption 'All subjects. The one-rate model is above, and the two-rate model below.'

$(OUT)/gamma-on-value-sessions.svg: $(cohort)
	$(session_means) | $(on_value) --title 'Gamma against each estimate, by session' \
		--caption 'A point for each session of each subject.'

$(OUT)/gamma-regressions.html: $(cohort)
	$(regressions) -i $< | $(table) $(regression_columns) --title 'Regressions of gamma, by trial' \
		--caption "Means of the subjects' own regressions."

$(OUT)/gamma-regressions-sessions.html: $(cohort)
	$(session_means) | $(regressions) -t summary | \
	$(table) $(regression_columns) --title 'Regressions of gamma, by session' \
		--caption 'Averaging removes noise, so r2 is larger than by trial.'

$(OUT)/rejected.html: $(cohort)
	summarize -i $< --by subject --y trial,theta,alpha,beta,gamma --stats n | \
	$(table) --title 'Trials with power' \
		--caption 'All trials, and those left in each band after misses, edges and rejection.'

$(OUT)/unmeasured.html: $(cohort)
	summarize -i $< --where "bandpower_status != 'ok'" --by subject,bandpower_status \
		--y trial --stats n | \
	derive -t summary --rename reason=bandpower_status,trials=trial_n | \
	$(table) --title 'Trials without power' --caption 'See bandpower(1). A miss has no time.'
