# Two simulated rigs and a live plot, for about a minute.

LIVE_DEMO_FOLDER ?= demo/live
LIVE_DEMO_FLAGS ?= --trials 6

.PHONY: live-demo

live-demo: all
	@mkdir -p "$(LIVE_DEMO_FOLDER)"
	@echo "Two rigs are recording. Their plots are in $(LIVE_DEMO_FOLDER)/results; Ctrl-C ends early."
	@cd "$(LIVE_DEMO_FOLDER)" && PECK_BIN="$(abspath $(BUILD))/bin" \
		"$(CURDIR)/pipelines/live/demo" $(LIVE_DEMO_FLAGS)
