# The part of models.mk that shows the fits, the cohort's posterior and the comparison.

# Rows of table cohort, without constants and mere other names for the row before.
informative := --where 'centre_low < centre_high and coalesce(centre != previous(centre), 1)'

# The parameters and derived values that are worth showing, as a list on one line.
$(work)/names_%: $(work)/fitted_%.peck
	derive -i $< -t cohort $(informative) | \
	plot-export --where 'not missing(spread)' --columns parameter | tail -n +2 | paste -sd, >$@

$(work)/cohort_%.peck: $(work)/fitted_%.peck
	summarize -i $< -t draws --by model --y draw --stats n | \
	derive -t cohort $(informative) --join summary --rename model=summary.model -o $@

$(work)/cohorts.peck: $(numbers:%=$(work)/cohort_%.peck) $(listed)
	acquire $(filter %.peck,$^) -o $@

$(OUT)/evidence.html: $(work)/cohorts.peck
	evidence -i $< --unit $(call quote,$(BY)) | \
	plot-export -o $@ -o $(@:.html=.csv) --title 'Which model is best?' \
		--columns model,subjects,log_evidence,difference,best,frequency,protected_exceedance \
		--caption "Difference is summed over subjects, and -3 means twenty times less likely than \
		the best. Best counts the subjects that a model wins. Protected exceedance is the \
		probability that it is the most common model; over 0.95 is a clear win."

cohort_columns := model,parameter,centre,centre_low,centre_high,spread,spread_low,spread_high

$(OUT)/cohort.html: $(work)/cohorts.peck
	plot-export -i $< -t cohort -o $(@:.html=.csv) --columns $(cohort_columns),ess,rhat
	plot-export -i $< -t cohort -o $@ --title "The cohort's posterior" --columns $(cohort_columns) \
		--caption "Medians and 95% intervals. The centre is the typical subject. The spread is the \
		SD among subjects: of the logit of a rate, the logarithm of a gain, or else the value itself."

$(OUT)/fits.csv: $(work)/cohorts.peck
	plot-export -i $< -t fits -o $@

$(OUT)/fits_%.svg: $(work)/fitted_%.peck $(work)/names_%
	names=$$(<$(work)/names_$*); \
	derive -i $< -t fits --long estimate="$$names" --long low="$${names//,/_low,}_low" \
		--long high="$${names//,/_high,}_high" --sort variable,estimate \
		--keep variable,estimate,low,high | \
	derive -t fits --by variable 'rank = row()' | \
	plot-export -o $@ --x rank --y estimate --low low --high high --panel variable --free \
		--order "$$names" --x-label 'Subjects, in order' --y-label Estimate \
		--title 'Each subject under '$(call quote,$(word $*,$(MODELS))) \
		--caption 'Posterior medians and 95% intervals; fits.csv has the numbers.'

$(work)/posteriors.html: $(OUT)/cohort.html $(numbers:%=$(OUT)/fits_%.svg) $(OUT)/fits.csv $(listed)
	plot-export -o $@ --title Parameters $(filter %.html %.svg,$^)
