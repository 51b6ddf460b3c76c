# A study of your own. Copy this file to a folder as Makefile, edit it, and run `make -j`.
# For each subject NAME, it expects a recording data/NAME.ns3 and a trial table data/NAME.csv.
# Make goes by dates, so after replacing a file by an older one, run `make -B`.

SHELL := bash
.SHELLFLAGS := -euo pipefail -c
.DELETE_ON_ERROR:

subjects := $(sort $(basename $(notdir $(wildcard data/*.csv data/*.ns3))))
streams := $(or $(subjects:=.peck),$(error there are no subjects in data/))

report.html: gamma.svg value.html
	plot-export --title 'My study' -o $@ $^

# One subject: clean the signal, measure power after each outcome, and fit a model to the choices.
$(streams): %.peck: data/%.ns3 data/%.csv Makefile
	acquire $(filter data/%,$^) | downsample 1000 | quality --set-aside | bandpass --low 1 | notch auto | \
	bandpower --at outcome_time --window 0,0.5 --baseline iti_time --baseline-window 3,3.5 | \
	reject | qlearn --model two-rate | derive --replace "subject='$*'" -o $@

# All subjects in one stream. The date of the folder shows when one has been added or removed.
cohort.peck: $(streams) data
	acquire $(streams) -o $@

# A figure: gamma by reward, as the mean and standard error across subjects.
gamma.svg: cohort.peck
	summarize -i $< --where 'not missing(reward)' --y gamma_db --by reward --unit subject | \
	plot-export --plot bar --x reward --y gamma_db_mean --error gamma_db_sem -o $@

# A test: does gamma follow the prediction error, whatever was chosen?
value.html: cohort.peck
	correlate -i $< --y gamma_db --x rpe --partial choice --unit subject | \
	plot-export --columns x,y,units,rho,p,stars --title 'Gamma and prediction error' -o $@
