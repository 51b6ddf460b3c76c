# How well fits recover what was simulated. Each macro is a part of a pipe.

# $(call pair_with_truth,FITS,KEYS,NAMES): that table gets a row for each fit and parameter, with
# the columns variable, fitted and true. NAMES is a shell word that lists the parameters.
pair_with_truth = derive -t $(1) --by $(2) --join truth --long fitted=$(3) \
	--long true="$$(sed -E 's/[^,]+/truth.true_&/g' <<<$(3))" --keep model,variable,fitted,true

# $(call score_parameters,FITS): from such a table, the correlation of each with its true values.
score_parameters = correlate -t $(1) --by model,variable --x true --y fitted --method pearson \
	--independent | derive -t correlations --rename measure=variable,score=rho,low=rho_low,high=rho_high

# $(call score_models,GROUPS): from the fits of several models, the share of subjects that each wins.
score_models = evidence $(1) | derive -t evidence 'score = best / subjects'
