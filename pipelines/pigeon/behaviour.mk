# The behavioural half of the pigeon study. Part of pigeon.mk.

behaviour := $(addprefix $(OUT)/,drift-across-subjects.html drift.html \
	$(if $(TASK),learning-curve.svg) predicted-curve.svg rates.svg beta.svg bias.svg \
	bias-against-accuracy.svg bias-against-beta.svg stage-regressions.html models.html \
	values.svg values-compared.svg values-compared.html fits.html)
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
	. $*.sh; acquire $< | $(call curve,chose_best,Behaviour)

%.one-rate: %.peck $(task)
	. $*.sh; $(call play,one_rate_fits) | $(call curve,correct,One-rate model)

%.two-rate: %.peck $(task)
	. $*.sh; $(call play,fits) | $(call curve,correct,Two-rate model)

curves := $(foreach learner,behaviour one-rate two-rate,$(subjects:.peck=.$(learner)))

$(OUT)/learning-curve.svg: $(curves) $(cohort)
	acquire $(curves) | \
	$(figure) -t summary --x trial --y accuracy --by learner --panel subject \
		--x-label Trial --y-label Accuracy --y-line 0.5 --title 'Learning curves' \
		--caption "The share of correct choices in blocks of 50 trials. Each model played the \
		task 100 times on its own, with the parameters fitted to that subject stage by stage."

$(OUT)/predicted-curve.svg: $(cohort)
	$(in_blocks) -i $< --by subject --y chose_best,one_rate_p_correct,p_correct | \
	$(figure) --x trial --y chose_best_mean,one_rate_p_correct_mean,p_correct_mean \
		--labels 'Behaviour,One-rate model,Two-rate model' --panel subject \
		--x-label Trial --y-label Accuracy --y-line 0.5 --title 'Predictions, one trial ahead' \
		--caption "Each model's chance of the correct choice, given the subject's own history."

# Parameters by stage.

by_subject = $(figure) -i $< -t fits --panel subject

$(OUT)/rates.svg: $(cohort)
	$(by_subject) --x stage --y alpha_pos,alpha_neg --labels 'α+,α−' \
		--low alpha_pos_low,alpha_neg_low --high alpha_pos_high,alpha_neg_high \
		--x-label Stage --y-label 'Learning rate' --title 'Learning rates by stage' \
		--caption 'Two-rate fits to $(STAGES) windows of $(STAGE_TRIALS) trials, with 95% intervals.'

$(OUT)/beta.svg: $(cohort)
	$(by_subject) --x stage --y beta --low beta_low --high beta_high --x-label Stage \
		--y-label 'Inverse temperature β' --title 'Inverse temperature by stage' \
		--caption 'With 95% intervals.'

bias_figure = $(by_subject) --y bias --y-label 'Bias, α+ − α−' --y-line 0

$(OUT)/bias.svg: $(cohort)
	$(bias_figure) --x stage --low bias_low --high bias_high --x-label Stage \
		--title 'Learning-rate bias by stage' --caption 'With 95% intervals.'

$(OUT)/bias-against-accuracy.svg: $(cohort)
	$(bias_figure) --plot scatter --fit --x accuracy --x-label Accuracy \
		--title 'Bias against accuracy' --caption 'A point for each stage.'

$(OUT)/bias-against-beta.svg: $(cohort)
	$(bias_figure) --plot scatter --fit --x beta --x-label 'Inverse temperature β' \
		--title 'Bias against inverse temperature' --caption 'A point for each stage.'

$(OUT)/fits.html: $(cohort)
	$(table) -i $< -t fits --title 'The two-rate fits' \
		--columns subject,stage,accuracy,alpha_pos,alpha_neg,bias,bias_low,bias_high,beta,nll,flags

# Tests.

$(OUT)/drift-across-subjects.html: $(cohort)
	contrast -i $< -t drift --y bias_first,bias_last,slope --unit subject --test t | \
	derive -t contrasts --rename subjects=n_a,mean=difference,low=difference_low,high=difference_high | \
	$(table) --columns variable,subjects,mean,low,high,p,stars,status \
		--title 'Does the bias drift, across subjects?' \
		--caption "t-tests against zero of each subject's first bias, last bias and slope, from \
		the next table, with 95% intervals."

$(OUT)/drift.html: $(cohort)
	$(table) -i $< -t drift --columns subject,slope,bias_first,bias_last,p,p_naive,status \
		--title 'Does the bias drift, in each subject?' \
		--caption "p is a calibrated likelihood-ratio test on all trials, and p_naive the \
		published regression of bias on stage."

$(OUT)/stage-regressions.html: $(cohort)
	correlate -i $< -t fits --by subject --method pearson --y bias,beta --x stage,accuracy,beta | \
	$(table) --where "y == 'bias' or x == 'stage'" --columns subject,y,x,n,slope,intercept,r2,p_naive \
		--title 'The published regressions over stages' \
		--caption 'Stages overlap, so these describe the fits and do not test them.'

$(OUT)/models.html: $(cohort)
	derive -i $< -t fits --join one_rate_fits --by subject,stage \
		--rename one_rate_aic=one_rate_fits.aic,two_rate_aic=aic | \
	summarize -t fits --by subject --y one_rate_aic,two_rate_aic --stats mean | \
	$(table) --title 'The two models compared' --caption 'Mean AIC of a stage. Lower is better.'

# Values and prediction errors.

$(OUT)/values.svg: $(cohort)
	summarize -i $< --by subject --bin trial --width 20 --stats mean \
		--y $(one_rate_values),$(values) --long | \
	$(figure) --where "not variable like '*rpe'" --x trial --y mean --by variable --panel subject \
		--x-label Trial --y-label Value --title 'Values under the two models' \
		--caption 'Means of 20 trials. Names without a prefix are those of the two-rate model.'

compare_values = contrast -i $< --y $(values) --against $(one_rate_values) --unit subject --test t

$(OUT)/values-compared.svg: $(cohort)
	$(compare_values) | \
	$(figure) --plot bar --x variable --y mean_b,mean_a --error sem_b,sem_a --stars p \
		--labels 'One-rate model,Two-rate model' --x-label '' --y-label 'Mean over trials' \
		--title 'Values and prediction errors' --caption 'Mean and SEM across subjects.'

$(OUT)/values-compared.html: $(cohort)
	$(compare_values) | $(table) $(contrast_columns) --title 'Two-rate less one-rate estimates' \
		--caption 'Paired t-tests: p across subjects, and p_naive across trials.'
