# A study of your own. Copy this file to a folder as Makefile, edit it, and run `make -j`.
# For each subject NAME, it expects a recording data/NAME.ns3 and a trial table data/NAME.csv.

SHELL := bash
.SHELLFLAGS := -euo pipefail -c
.DELETE_ON_ERROR:
.SECONDARY:

subjects := $(basename $(notdir $(wildcard data/*.csv)))

report.html: gamma.svg value.html
	plot-export --title 'My study' -o $@ $^

# One subject: clean the signal, measure power after each outcome, and fit a model to the choices.
%.peck: data/%.ns3 data/%.csv
	acquire $^ | downsample 1000 | quality --set-aside | bandpass --low 1 | notch auto | \
	bandpower --at outcome_time --window 0,0.5 --baseline iti_time --baseline-window 3,3.5 | \
	reject | qlearn --model two-rate | derive --replace "subject='$*'" -o $@

# All subjects in one stream.
cohort.peck: $(subjects:=.peck)
	acquire $^ -o $@

# A figure: gamma by reward, as the mean and standard error across subjects.
gamma.svg: cohort.peck
	summarize -i $< --where 'not missing(reward)' --y gamma_db --by reward --unit subject | \
	plot-export --plot bar --x reward --y gamma_db_mean --error gamma_db_sem -o $@

# A test: does gamma follow the prediction error, whatever was chosen?
value.html: cohort.peck
	correlate -i $< --y gamma_db --x rpe --partial choice --unit subject | \
	plot-export --columns x,y,units,rho,p,stars --title 'Gamma and prediction error' -o $@
