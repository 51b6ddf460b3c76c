# Two simulated rigs on the monitor, for about two minutes.

LIVE_DEMO_FOLDER ?= demo/live
LIVE_DEMO_FLAGS ?= --trials 50 --speed 4
LIVE_DEMO_PORT ?= 8080

.PHONY: live-demo

live-demo: all
	@mkdir -p "$(LIVE_DEMO_FOLDER)"
	@echo "Two rigs are recording. Open http://localhost:$(LIVE_DEMO_PORT); Ctrl-C ends early."
	@sleep 2
	@cd "$(LIVE_DEMO_FOLDER)" && HTTP=$(LIVE_DEMO_PORT) PECK_BIN="$(abspath $(BUILD))/bin" \
		"$(CURDIR)/pipelines/live/demo" $(LIVE_DEMO_FLAGS)
	@echo "The results are in $(LIVE_DEMO_FOLDER)/results."
