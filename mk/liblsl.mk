# liblsl is not in Debian. `make liblsl` installs conda-forge's into the build, where the tests of
# Lab Streaming Layer look for it.

.PHONY: liblsl

liblsl: $(BUILD)/liblsl/lib/liblsl.so

$(BUILD)/liblsl/lib/liblsl.so:
	@command -v micromamba >/dev/null || { echo "make liblsl needs micromamba" >&2; exit 1; }
	micromamba create --quiet --yes --prefix "$(abspath $(BUILD))/liblsl" \
		--override-channels --channel conda-forge liblsl
