# The Hetlearn paper: figures 1 to 3, the tau supplement and the conditioning experiments,
# simulated afresh and gathered in hetlearn-results/report.html.
#
#     make -j -f hetlearn.mk [OUT=FOLDER] [RUNS=1000] [FLIES=20] [SEED=1]
#
# RUNS is the number of random walks behind each curve, and FLIES the number of sets of Kenyon-cell
# codes. Each figure is also saved as SVG and PDF, and each table as CSV.

PIPELINES := $(dir $(lastword $(MAKEFILE_LIST)))
include $(PIPELINES)common.mk

OUT ?= hetlearn-results
RUNS ?= 1000
FLIES ?= 20
SEED ?= 1

.DEFAULT_GOAL := $(OUT)/report.html
.SILENT:
.SECONDARY:
work := $(OUT)/work
drift_settings := $(call remember,$(work)/drift.settings,$(RUNS) $(SEED))
fly_settings := $(call remember,$(work)/fly.settings,$(FLIES) $(SEED))

figure = plot-export -o $@ -o $(@:.svg=.pdf)
table = plot-export -o $@ -o $(@:.html=.csv)

# The learners. With one seed, all of them meet the same walks.

wide_rates := --rates 0.35,0.675,1
told := --volatility volatility --stochasticity stochasticity
taus := 0.01 0.05 0.1 0.2

command.hetlearn := hetlearn
command.wide := hetlearn $(wide_rates)
command.stale := kalman --volatility 0.2 --stochasticity 1
command.told := kalman $(told)
command.als := kalman --estimate als
command.particles10 := kalman --estimate particles --particles 10 --seed $(SEED) $(told)
command.particles50 := kalman --estimate particles --particles 50 --seed $(SEED) $(told)
$(foreach tau,$(taus),$(eval command.tau$(tau) := hetlearn --tau $(tau)))
$(foreach tau,$(taus),$(eval command.widetau$(tau) := hetlearn --tau $(tau) $(wide_rates)))

label.hetlearn := Hetlearn
label.wide := Hetlearn
label.stale := Kalman
label.told := Kalman told the truth
label.als := ALS
label.particles10 := 10 particles
label.particles50 := 50 particles
$(foreach tau,$(taus),$(eval label.tau$(tau) := tau $(tau)))
$(foreach tau,$(taus),$(eval label.widetau$(tau) := tau $(tau)))

# WORLD-LEARNER.peck has two tables: `summary` by trial, and `run_summary` by run.

world = $(firstword $(subst -, ,$*))
learner = $(lastword $(subst -, ,$*))
walks = simulate drift --world figure$(1) --runs $(RUNS) --seed $(SEED)
by_trial := total_error,learning_rate,ideal_rate,rate_error
results = $(foreach w,$(1),$(foreach l,$(2),$(work)/drift/$(w)-$(l).peck))

$(work)/drift/%.peck: $(drift_settings)
	mkdir -p $(@D)
	$(call walks,$(world)) | $(command.$(learner)) --by run --truth state | \
		derive --by run "world='World $(world)'" "learner='$(label.$(learner))'" \
			'total_error=cumsum(squared_error)' \
			'surprise=if(trial > 1, previous(squared_error), 0) + volatility' \
			'ideal_rate=surprise / (surprise + stochasticity)' \
			'rate_error=cumsum((learning_rate - ideal_rate) ^ 2)' \
			--keep world,learner,run,trial,squared_error,$(by_trial) | \
		summarize --by world,learner,run --y squared_error --stats mean --prefix run_ | \
		summarize --by world,learner,trial --stats mean,sem --drop-input \
			--y squared_error,$(by_trial) -o $@

total_error := --x trial --y total_error_mean --error total_error_sem --by learner \
	--x-label Trial --y-label 'Summed squared error'
rate_error := --x trial --y rate_error_mean --error rate_error_sem --by learner --panel world \
	--across 2 --x-label Trial --y-label 'Summed squared error of the rate'
rates := --x trial --y learning_rate_mean,ideal_rate_mean --error learning_rate_sem,ideal_rate_sem \
	--labels 'Rate used,Ideal rate' --across 2 --x-label Trial --y-label 'Learning rate'
by_run = acquire $^ | summarize -t run_summary --prefix overall_ --by world,learner \
	--y squared_error_mean --long --stats n,mean,sem,median
error_bars := --plot bar --x world --y mean --error sem --by learner --x-label '' \
	--y-label 'Mean squared error'

# Figure 1: the two variances swap halfway.

$(OUT)/figure1-run.svg: $(drift_settings)
	simulate drift --world figure1 --seed $(SEED) | $(command.wide) | \
		$(command.stale) --prefix kalman_ | \
		$(figure) --where 'trial >= 460 and trial <= 560' --x trial \
			--y estimate,kalman_estimate,state --labels 'Hetlearn,Kalman,True state' --x-line 500 \
			--x-label Trial --y-label Reward --title 'One run (paper, fig. 1)' \
			--caption 'After trial 500 volatility goes from 0.2 to 1, and stochasticity from 1 to 0.2. The Kalman filter keeps the first values.'

$(OUT)/figure1-error.svg: $(call results,1,wide stale)
	acquire $^ | $(figure) -t summary $(total_error) --x-line 500 \
		--title 'Summed error (paper, fig. 1)' \
		--caption 'Hetlearn needs neither variance, so their swap does not mislead it.'

# Figure 2: a rival that must estimate constant variances.

$(work)/race.peck: $(drift_settings)
	$(call walks,2) | $(command.wide) --by run --truth state | \
		$(command.als) --by run --truth state --prefix als_ | \
		derive --by run 'lead=cumsum(als_squared_error - squared_error)' | \
		summarize --by trial --stats mean,sd,sem --y lead,weight_1,weight_2,weight_3 \
			--y als_volatility_estimate,als_stochasticity_estimate | \
		derive --where 'trial == 1000' -o $@

$(OUT)/figure2-variances.svg: $(work)/race.peck
	$(figure) -i $< -t summary --x trial \
		--y als_volatility_estimate_mean,als_stochasticity_estimate_mean \
		--error als_volatility_estimate_sd,als_stochasticity_estimate_sd \
		--labels Volatility,Stochasticity --y-line 0.8,1.6 --x-label Trial \
		--y-label 'Estimated variance' --title 'Estimates of ALS (paper, fig. 2)' \
		--caption 'The true values are 1.6 and 0.8. These bands are one standard deviation across runs.'

$(OUT)/figure2-weights.svg: $(work)/race.peck
	$(figure) -i $< -t summary --x trial --y weight_1_mean,weight_2_mean,weight_3_mean \
		--error weight_1_sd,weight_2_sd,weight_3_sd --labels 'Rate 0.35,Rate 0.675,Rate 1' \
		--log x --x-label Trial --y-label Weight --title "Hetlearn's weights (paper, fig. 2)" \
		--caption 'These bands are one standard deviation across runs.'

$(OUT)/figure2-final.svg: $(work)/race.peck
	$(figure) -i $< -t trials --plot scatter --fit --x als_volatility_estimate \
		--y als_stochasticity_estimate --x-line 1.6 --y-line 0.8 --x-label 'Estimated volatility' \
		--y-label 'Estimated stochasticity' --title 'Final estimates (paper, fig. 2C)' \
		--caption 'A point for each run. More of one variance explains away the other.'

$(OUT)/figure2-regression.html: $(work)/race.peck
	correlate -i $< -t trials --method pearson --independent --x als_volatility_estimate \
		--y als_stochasticity_estimate | \
		$(table) --columns n,rho,rho_low,rho_high,slope,slope_low,slope_high,intercept,r2,p \
			--title 'Final stochasticity regressed on final volatility (paper, fig. 2C)' \
			--caption 'Runs are independent, so this is the ordinary regression.'

$(OUT)/figure2-rates.svg: $(call results,2,wide als)
	acquire $^ | $(figure) -t summary $(rates) --panel learner --log x \
		--title 'Learning rates against the optimum (paper, fig. 2)' \
		--caption "The ideal rate is (e + volatility) / (e + volatility + stochasticity), where e is the learner's own squared error before the trial."

$(OUT)/figure2-error.svg: $(drift_settings)
	$(call walks,2) | $(command.wide) --by run --truth state | \
		$(command.als) --by run --truth state --prefix als_ | \
		summarize --bin trial --width 20 --unit run --y squared_error,als_squared_error | \
		$(figure) --x trial --y squared_error_mean,als_squared_error_mean \
			--error squared_error_sem,als_squared_error_sem --labels Hetlearn,ALS \
			--x-label Trial --y-label 'Mean squared error' --title 'Error by 20 trials (paper, fig. 2)' \
			--caption 'Volatility is 1.6 and stochasticity 0.8 throughout.'

$(OUT)/figure2-lead.svg: $(work)/race.peck
	$(figure) -i $< -t summary --x trial --y lead_mean --error lead_sem --y-line 0 \
		--x-label Trial --y-label 'Summed error, ALS less Hetlearn' \
		--title "Hetlearn's lead (paper, fig. 2)" --caption 'Hetlearn is ahead while this is above zero.'

# Figure 3: a rival that must follow changing variances.

worlds := 3a 3b 3c 3d
rivals := hetlearn particles10 particles50 told

$(work)/schedule-%.peck: $(drift_settings)
	simulate drift --world figure$* | derive "world='World $*'" -o $@

$(OUT)/figure3-worlds.svg: $(worlds:%=$(work)/schedule-%.peck)
	acquire $^ | $(figure) --x trial --y volatility,stochasticity --panel world --across 2 \
		--labels Volatility,Stochasticity --x-label Trial --y-label Variance \
		--title 'The four worlds (paper, fig. 3)' \
		--caption 'Hetlearn is told none of this, and the particle filter only the first values.'

$(OUT)/figure3-rates.svg: $(call results,$(worlds),hetlearn particles10)
	acquire $^ | $(figure) -t summary $(rates) --panel world,learner \
		--title 'Learning rates (paper, fig. 3)' --caption 'The ideal rate is as for figure 2.'

$(OUT)/figure3-rate-error.svg: $(call results,$(worlds),hetlearn particles10 particles50)
	acquire $^ | $(figure) -t summary $(rate_error) \
		--title 'Error of the learning rate (paper, fig. 3D)' \
		--caption 'The squared difference between the rate used and the ideal rate, summed over trials.'

$(OUT)/figure3-total.svg: $(call results,$(worlds),$(rivals))
	acquire $^ | $(figure) -t summary $(total_error) --panel world --across 2 \
		--title 'Error over time (paper, fig. 3)' \
		--caption 'The Kalman filter that is told both variances at every trial sets the floor.'

$(OUT)/figure3-error.svg: $(call results,$(worlds),$(rivals))
	$(by_run) | $(figure) $(error_bars) --title 'Error over the whole run (paper, fig. 3)' \
		--caption 'The paper gives the particle filter ten particles. It is shown with fifty as well.'

$(OUT)/figure3-errors.html: $(call results,$(worlds),$(rivals))
	$(by_run) | $(table) --columns world,learner,n,mean,sem,median \
		--title 'Mean squared error of a run (paper, fig. 3)' \
		--caption 'A particle filter now and then loses the state for hundreds of trials. Such runs put its mean above its median, and make the mean vary from seed to seed.'

# The supplement: other values of tau.

$(OUT)/tau-als.svg: $(call results,2,$(taus:%=widetau%) als)
	acquire $^ | derive -t summary 'mean=total_error_mean / trial' 'sem=total_error_sem / trial' | \
		$(figure) --where 'trial >= 10' --x trial --y mean --error sem --by learner --log x \
			--x-label Trial --y-label 'Mean squared error so far' \
			--title 'Hetlearn against ALS at each tau (supplement)' \
			--caption 'The world and rates are as in the first comparison with ALS.'

$(OUT)/tau-particles.svg: $(call results,$(worlds),$(taus:%=tau%) particles10)
	$(by_run) | $(figure) $(error_bars) \
		--title 'Hetlearn against particles at each tau (supplement)' \
		--caption 'The worlds and rates are as in the first comparison with the particle filter.'

$(OUT)/tau-rate-error.svg: $(call results,$(worlds),$(taus:%=tau%) particles10)
	acquire $^ | $(figure) -t summary $(rate_error) \
		--title 'Error of the learning rate at each tau (supplement)' --caption 'As in figure 3D.'

# Conditioning. PROTOCOL.on.peck has SMP108 working, and PROTOCOL.off.peck has it silenced.

$(work)/flies/%.peck: $(fly_settings)
	mkdir -p $(@D)
	simulate conditioning --protocol $(basename $*) --smp108 $(subst .,,$(suffix $*)) \
		--runs $(FLIES) | engram --by run --odours S2,S1 --seed $(SEED) | \
		derive "circuit='SMP108 $(subst .,,$(suffix $*))'" | \
		derive -t engrams "protocol='$(basename $*)'" -o $@

spread := --stats mean,sd
conditioning := --x trial --x-label Trial --y-line 0

$(OUT)/extinction.svg: $(work)/flies/extinction.on.peck
	summarize -i $< --by trial --y value_S1 $(spread) | \
		$(figure) $(conditioning) --y value_S1_mean --error value_S1_sd --x-line 10.5 \
			--y-label 'Value of S1' --title Extinction \
			--caption 'S1 is rewarded ten times, and then not. From here on, bands are one standard deviation across flies.'

$(OUT)/reversal.svg: $(work)/flies/reversal.on.peck
	summarize -i $< --by trial --y preference_S1 $(spread) | \
		$(figure) $(conditioning) --y preference_S1_mean --error preference_S1_sd \
			--x-line 4.5,8.5,12.5,16.5,20.5 --y-label 'Preference for S1' \
			--title 'Reversal with one odour' --caption 'Reward and punishment swap every four trials.'

$(OUT)/two-odour-reversal.svg: $(work)/flies/two-odour-reversal.on.peck
	summarize -i $< --by trial --y preference $(spread) | \
		$(figure) $(conditioning) --y preference_mean --error preference_sd \
			--x-line 8.5,16.5,24.5,32.5,40.5 --y-label 'Preference for S2 over S1' \
			--title 'Reversal with two odours' --caption 'The punished odour, at first S1, swaps every eight trials.'

$(OUT)/second-order.svg: $(work)/flies/second-order.on.peck $(work)/flies/second-order.off.peck
	acquire $^ | summarize --by circuit,trial --y value_S1,value_S2 $(spread) | \
		$(figure) $(conditioning) --y value_S1_mean,value_S2_mean --error value_S1_sd,value_S2_sd \
			--by circuit --separate --free --x-line 10.5 --y-label 'Value of S1' \
			--y-label 'Value of S2' --title 'Second-order conditioning' \
			--caption 'S1 is rewarded ten times. Then S2 leads to S1 and no reward, with SMP108 working or silenced.'

protocols := extinction second-order reversal two-odour-reversal

$(OUT)/engrams.svg: $(protocols:%=$(work)/flies/%.on.peck)
	acquire $^ | derive -t engrams 'signed=valence * strength' | \
		summarize -t engrams --by protocol,engram,trial --y signed $(spread) | \
		$(figure) $(conditioning) --y signed_mean --error signed_sd --by engram \
			--panel protocol --across 2 --free --y-label 'Valence times strength' \
			--title 'The engrams, numbered in order of birth' \
			--caption 'Engrams above zero attract, and those below repel.'

sections := $(addprefix $(OUT)/, figure1-run.svg figure1-error.svg figure2-variances.svg \
	figure2-final.svg figure2-regression.html figure2-weights.svg figure2-rates.svg \
	figure2-error.svg figure2-lead.svg figure3-worlds.svg figure3-rates.svg figure3-rate-error.svg \
	figure3-total.svg figure3-error.svg figure3-errors.html tau-als.svg \
	tau-particles.svg tau-rate-error.svg \
	extinction.svg reversal.svg two-odour-reversal.svg second-order.svg \
	engrams.svg)

$(OUT)/report.html: $(sections)
	plot-export --title 'Hetlearn, its rivals and the mushroom body' -o $@ $(sections) \
		--caption 'Curves are means over $(RUNS) simulated runs or $(FLIES) model flies. Bands and bars are one standard error unless a caption says otherwise. The conditioning model is a reconstruction, tuned to the results that the paper reports; see engram(1).'
	echo "the report is $@"
