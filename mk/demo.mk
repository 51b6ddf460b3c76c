# The pigeon study on five simulated birds, in demo/.

.PHONY: demo

demo: all
	@mkdir -p demo
	@PECK_BIN="$(abspath $(BUILD))/bin" $(MAKE) -C demo -f ../pipelines/demo.mk
	@echo "Open demo/results/report.html. The figures and tables are beside it."
