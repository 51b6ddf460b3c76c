# Checks under AddressSanitizer and UndefinedBehaviorSanitizer, each in a build folder of its own.
#
#   make sanitize                               the whole suite
#   make fuzz                                   a short pass from fixed seeds
#   make fuzz FUZZ='edf csv' FUZZ_SECONDS=600   a campaign, which keeps its corpus

SANITIZED := -O1 -g -fno-omit-frame-pointer -fsanitize=address,undefined,float-cast-overflow
FINDINGS = $(abspath $(BUILD))/sanitize/findings

.PHONY: sanitize fuzz

# Findings go to files, since a test that expects a failure could otherwise take one for it.
sanitize:
	rm -rf "$(FINDINGS)" && mkdir -p "$(FINDINGS)"
	PECK_SANITIZED=1 ASAN_OPTIONS='log_path="$(FINDINGS)/log"' UBSAN_OPTIONS=print_stacktrace=1 \
		$(MAKE) BUILD=$(BUILD)/sanitize CC=clang CFLAGS='$(SANITIZED)' test; \
		status=$$?; \
		grep -rhE -A 40 'ERROR|runtime error' "$(FINDINGS)" || exit $$status; exit 1

fuzz: $(PROGRAMS)
	@$(MAKE) BUILD=$(BUILD)/fuzz CC=clang $(BUILD)/fuzz/fuzz-targets \
		CFLAGS='$(SANITIZED) -fno-sanitize-recover=all -fsanitize=fuzzer-no-link'
	PATH="$(abspath $(BUILD))/bin:$$PATH" PYTHONPATH=tests/python $(PYTHON) -B tests/fuzz/run.py \
		--jobs $(JOBS) $(FUZZ_SECONDS:%=--seconds %) $(BUILD)/fuzz $(FUZZ)

# The harness finds a Format by its name, so the program exports its symbols.
$(BUILD)/fuzz-targets: $(call objects,$(wildcard tests/fuzz/*.c)) $(BUILD)/libprograms.a \
		$(BUILD)/libpeck.a
	@$(LINK) -fsanitize=fuzzer -rdynamic -o $@ $^ $(LIBRARIES)
