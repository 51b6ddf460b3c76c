# A quality report on one recording, in qc-results/report.html: its bad channels,
# traces, spectra, and the height of the mains peak.
#
#     make -f qc.mk RECORDING=FILE [OUT=FOLDER] [OPTIONS='--channels C3,C4']
#
# OPTIONS are for acquire(1), as you would type them in a shell. Each table is also saved as CSV.

PIPELINES := $(dir $(lastword $(MAKEFILE_LIST)))
include $(PIPELINES)common.mk
$(call verbatim,RECORDING OPTIONS)

OUT ?= qc-results

.DEFAULT_GOAL := $(OUT)/report.html
.SILENT:
ifeq ($(RECORDING),)
$(error name a recording: make -f qc.mk RECORDING=FILE)
endif
work := $(OUT)/work

# A name with spaces cannot be a prerequisite, so the file's size and time stand in for it.
stamp := $(shell stat -Lc '%s %y' -- $(call quote,$(RECORDING)) 2>/dev/null)
settings := $(call remember,$(work)/settings,$(RECORDING) $(OPTIONS) $(stamp))
read = acquire -i $(call quote,$(RECORDING)) $(OPTIONS)
table = plot-export -o $@ -o $(OUT)/$(notdir $(@:.html=.csv))

# $(call fact,EXPR): an expression of the signal's `rate` and `seconds`, for use in a recipe.
fact = "$$(derive -i $(work)/quality.peck -t quality 'fact=$(1)' --keep fact | plot-export | sed -n 2p)"

$(work)/quality.peck: $(settings)
	$(read) | quality -o $@

$(work)/slow.peck: $(work)/quality.peck
	[ $(call fact,rate >= 10 && seconds >= 2) = 1 ] || \
		{ echo 'qc.mk: spectra need two seconds of signal at 10 Hz or more; check OPTIONS' >&2; exit 1; }
	$(read) | downsample $(call fact,min(rate, 500)) -o $@

$(work)/spectra.peck: $(work)/slow.peck
	bandpower -i $< --every $(call fact,min(seconds / 2, 10)) --method welch --per-channel \
		--spectrum 1,$(call fact,min(rate / 2, 200)) | \
		summarize -t power --y power --by channel,frequency --stats median --drop-input | \
		derive -t summary --rename power=power_median -o $@

# The peak is the power at the mains frequency over the median of that 3 to 5 Hz away.
around = 'at$(1)=power when frequency == $(1)' \
	'near$(1)=power when abs(frequency - $(1)) in (3, 4, 5)'
height = 'mains_$(1)=round(10 * log10(at$(1)_median / near$(1)_median), 1)'

$(work)/mains.html: $(work)/spectra.peck
	derive -i $< -t summary $(call around,50) $(call around,60) | \
		summarize -t summary --prefix peak_ --y at50,near50,at60,near60 --by channel --stats median | \
		derive -t peak_summary $(call height,50) $(call height,60) \
			--keep channel,mains_50,mains_60 --unit mains_50=dB,mains_60=dB | \
		$(table) --title Mains \
			--caption 'How far 50 and 60 Hz stand above their surroundings. Above a few dB, use notch.'

$(work)/faults.html: $(work)/quality.peck
	$(table) -i $< --where 'role == "neural" && quality_status != "ok"' \
		--columns channel,quality_status,flat,clipped,bad,amplitude,noise,bridged_to \
		--title 'Neural channels with faults' \
		--caption 'flat, clipped and bad are shares of the samples; see quality(1). quality --set-aside leaves such channels out.'

$(work)/channels.html: $(work)/quality.peck
	$(table) -i $< --columns channel,role,unit,mean,sd,min,max,amplitude,noise,quality_status \
		--title 'All channels' --caption 'Of the signal as it was recorded.'

# Drift is removed, since it would dwarf everything else in a trace.
$(work)/traces.svg: $(work)/slow.peck
	bandpass -i $< --low $(call fact,min(rate / 20, 0.5)) --order 2 | \
		plot-export -o $@ --title Traces --caption 'The whole recording, less its drift and anything above 200 Hz.'

$(work)/spectra.svg: $(work)/spectra.peck
	plot-export -i $< -o $@ --plot spectrum --x frequency --y power --by channel --title Spectra \
		--caption 'The median over windows of up to ten seconds of the Welch spectrum of each neural channel.'

sections := $(addprefix $(work)/,faults.html traces.svg spectra.svg mains.html channels.html)

$(OUT)/report.html: $(sections)
	plot-export -o $@ --title $(call quote,Quality of $(RECORDING)) $^
	echo "the report is $@"
