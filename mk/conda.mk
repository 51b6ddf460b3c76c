# What Debian lacks comes from conda-forge, through micromamba. Tests skip without these.

# $(call conda_install,FOLDER,PACKAGES)
conda_install = command -v micromamba >/dev/null || { echo "$@ needs micromamba" >&2; exit 1; }; \
	micromamba create --quiet --yes --prefix "$(abspath $(1))" --override-channels \
	--channel conda-forge $(2)

.PHONY: liblsl pynwb stan

liblsl: $(BUILD)/liblsl/lib/liblsl.so
pynwb: $(BUILD)/pynwb/bin/python
stan: $(BUILD)/stan/bin/python

$(BUILD)/liblsl/lib/liblsl.so:
	@$(call conda_install,$(BUILD)/liblsl,liblsl)

$(BUILD)/pynwb/bin/python:
	@$(call conda_install,$(BUILD)/pynwb,pynwb msgpack-python)

# For `make bench AREAS=cohort`.
$(BUILD)/stan/bin/python:
	@$(call conda_install,$(BUILD)/stan,cmdstan cmdstanpy)
