# The behavioural half of the pigeon study. Part of pigeon.mk.

# A MODEL need not have a bias, and only several subjects make a cohort.
has_bias := $(shell $(with_path); simulate bandit --trials 20 | \
	qlearn --arms S+,S- --model $(call quote,$(MODEL)) 2>/dev/null | \
	plot-export -t fits --columns alpha_pos,alpha_neg,bias,beta >/dev/null 2>&1 && echo yes)
bias_results := $(if $(word 2,$(subjects)),cohort-bias.html) drift-across-subjects.html drift.html \
	rates.svg beta.svg bias.svg bias-against-accuracy.svg bias-against-beta.svg stage-regressions.html

behaviour := $(addprefix $(OUT)/,$(if $(TASK),learning-curve.svg) predicted-curve.svg \
	$(if $(has_bias),$(bias_results)) models.html values.svg values-compared.svg \
	values-compared.html fits.html)
sections += $(work)/behaviour.html

$(work)/behaviour.html: $(behaviour)
	plot-export --title Behaviour -o $@ $^

# Learning curves.

in_blocks := summarize --bin trial --width 50 --stats mean --drop-input

# $(call curve,COLUMN,NAME): a subject's accuracy in blocks of trials.
curve = $(in_blocks) --y $(1) | \
	derive -t summary "subject=$$subject" "learner='$(2)'" --rename accuracy=$(1)_mean -o $@
# $(call play,FITS): a model plays the task alone, with the subject's fitted parameters.
play = simulate bandit $(TASK) --runs 100 --fits <(plot-export -i $< -t $(1)) \
	--trials "$$(summarize -i $< --y trial --stats max | plot-export | tail -n 1)"
task := $(call remember,$(work)/task.settings,$(TASK))

%.behaviour: %.peck
	. $*.sh; $(without_maps) $< -o - | $(call curve,chose_best,Behaviour)

%.one-rate: %.peck $(task)
	. $*.sh; $(call play,one_rate_fits) | $(call curve,correct,One-rate model)

%.model: %.peck $(task)
	. $*.sh; $(call play,fits) | $(call curve,correct,Study model)

curves := $(foreach learner,behaviour one-rate model,$(subjects:.peck=.$(learner)))

$(OUT)/learning-curve.svg: $(curves) $(cohort)
	acquire $(curves) | \
	$(figure) -t summary --x trial --y accuracy --by learner --panel subject \
		--x-label Trial --y-label Accuracy --y-line 0.5 --title 'Learning curves' \
		--caption "The share of correct choices in blocks of 50 trials. The study model is \
		$$MODEL. Each model played the \
		task 100 times on its own, with the parameters fitted to that subject stage by stage."

$(OUT)/predicted-curve.svg: $(cohort)
	$(in_blocks) -i $< --by subject --y chose_best,one_rate_p_correct,p_correct | \
	$(figure) --x trial --y chose_best_mean,one_rate_p_correct_mean,p_correct_mean \
		--labels "Behaviour,One-rate model,Study model" --panel subject \
		--x-label Trial --y-label Accuracy --y-line 0.5 --title 'Predictions, one trial ahead' \
		--caption "Each model's chance of the correct choice, given the subject's own history."

# Parameters by stage.

descriptive := Descriptive only: stages overlap, and their estimates share their errors.
by_subject = $(figure) -i $< -t fits --panel subject

$(OUT)/rates.svg: $(cohort)
	$(by_subject) --x stage --y alpha_pos,alpha_neg --labels 'α+,α−' \
		--low alpha_pos_low,alpha_neg_low --high alpha_pos_high,alpha_neg_high \
		--x-label Stage --y-label 'Learning rate' --title 'Learning rates by stage' \
		--caption 'Fits to $(STAGES) windows of $(STAGE_TRIALS) trials, with 95% intervals.'

$(OUT)/beta.svg: $(cohort)
	$(by_subject) --x stage --y beta --low beta_low --high beta_high --x-label Stage \
		--y-label 'Inverse temperature β' --title 'Inverse temperature by stage' \
		--caption 'With 95% intervals. $(descriptive)'

bias_figure = $(by_subject) --y bias --y-label 'Bias, α+ − α−' --y-line 0

$(OUT)/bias.svg: $(cohort)
	$(bias_figure) --x stage --low bias_low --high bias_high --x-label Stage \
		--title 'Learning-rate bias by stage' --caption 'With 95% intervals.'

$(OUT)/bias-against-accuracy.svg: $(cohort)
	$(bias_figure) --plot scatter --fit --x accuracy --x-label Accuracy \
		--title 'Bias against accuracy' --caption 'A point for each stage. $(descriptive)'

$(OUT)/bias-against-beta.svg: $(cohort)
	$(bias_figure) --plot scatter --fit --x beta --x-label 'Inverse temperature β' \
		--title 'Bias against inverse temperature' --caption 'A point for each stage. $(descriptive)'

fit_columns := subject,stage,accuracy,alpha_pos,alpha_neg,bias,bias_low,bias_high,beta,nll,flags
$(OUT)/fits.html: $(cohort)
	$(table) -i $< -t fits --title 'The fits' $(if $(has_bias),--columns $(fit_columns))

# Tests.

# The cohort's bias over some of each subject's trials. The model learns from the others, but is not
# scored on them.
scored.all := 1
scored.early := stage <= ceil($(STAGES) / 3)
scored.late := stage > $(STAGES) - ceil($(STAGES) / 3)

# QLEARN_FLAGS apply here too, but for those on stages and priors. Forced trials stay unscored.
set_apart := --resamples --start --prior --folds --forced
joined_flags := $(shell sed -E 's/($(subst $() ,|,$(set_apart))) +/\1=/g' <<<$(call quote,$(QLEARN_FLAGS)))
pooled_flags := $(filter-out $(addsuffix =%,$(set_apart)),$(joined_flags))
forced := $(patsubst --forced=%,or coalesce([%]$(comma) 0),$(filter --forced=%,$(joined_flags)))

$(work)/bias_%.peck: $(cohort)
	derive -i $< --replace 'unscored=not coalesce($(scored.$*), 0) $(forced)' | \
	$(learn) $(pooled_flags) --model "$$MODEL" --prior cohort --forced unscored --prefix pooled_ | \
	derive -t pooled_cohort --where "parameter == 'bias'" "trials='$*'" -o $@

$(OUT)/cohort-bias.html: $(work)/bias_all.peck $(work)/bias_early.peck $(work)/bias_late.peck
	acquire $^ | derive -t pooled_cohort --rename bias=centre,low=centre_low,high=centre_high | \
	$(table) --columns trials,bias,low,high,ess,rhat --title "The cohort's bias" \
		--caption "From the hierarchical posterior, with 95% intervals. Early and late are the \
		first and the last third of the stages."

$(OUT)/drift-across-subjects.html: $(cohort)
	contrast -i $< -t drift --y z --unit subject | \
	derive -t contrasts --rename subjects=n_a,mean=difference,low=difference_low,high=difference_high | \
	$(table) --columns variable,subjects,mean,low,high,p,stars,status \
		--title 'Does the bias drift, across subjects?' \
		--caption "A t-test of each subject's z from the next table, with its 95% interval."

$(OUT)/drift.html: $(cohort)
	$(table) -i $< -t drift --columns subject,slope,bias_first,bias_last,z,p,p_naive,status \
		--title 'Does the bias drift, in each subject?' \
		--caption "p is a calibrated likelihood-ratio test on all trials, and p_naive the \
		published regression of bias on stage."

$(OUT)/stage-regressions.html: $(cohort)
	correlate -i $< -t fits --by subject --method pearson --y bias,beta --x stage,accuracy,beta | \
	$(table) --where "y == 'bias' or x == 'stage'" --columns subject,y,x,n,slope,intercept,r2,p_naive \
		--title 'The published regressions over stages (descriptive)' \
		--caption 'Stages overlap, so these describe the fits and do not test them.'

$(OUT)/models.html: $(cohort)
	derive -i $< -t fits --join one_rate_fits --by subject,stage \
		--rename one_rate_aic=one_rate_fits.aic,model_aic=aic | \
	summarize -t fits --by subject --y one_rate_aic,model_aic --stats mean | \
	$(table) --title 'The two models compared' --caption 'Mean AIC of a stage. Lower is better.'

# Values and prediction errors.

$(OUT)/values.svg: $(cohort)
	summarize -i $< --by subject --bin trial --width 20 --stats mean \
		--y $(one_rate_values),$(values) --long | \
	$(figure) --where "not variable like '*rpe'" --x trial --y mean --by variable --panel subject \
		--x-label Trial --y-label Value --title 'Values under the two models' \
		--caption 'Means of 20 trials. Names without a prefix are those of the study model.'

compare_values = contrast -i $< --y $(values) --against $(one_rate_values) --unit subject --test t

$(OUT)/values-compared.svg: $(cohort)
	$(compare_values) | \
	$(figure) --plot bar --x variable --y mean_b,mean_a --error sem_b,sem_a \
		--labels 'One-rate model,Study model' --x-label '' --y-label 'Mean over trials' \
		--title 'Values and prediction errors' --caption 'Mean and SEM across subjects.'

$(OUT)/values-compared.html: $(cohort)
	$(compare_values) | $(table) $(contrast_columns) --title 'The study model less the one-rate model' \
		--caption 'Paired t-tests: p across subjects, and p_naive across trials.'
