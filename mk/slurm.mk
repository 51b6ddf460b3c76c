# Slurm, for its test. Debian would start its daemons on installing them, so they are masked first.
# The test runs its own, in namespaces.

SLURM_DAEMONS := munge slurmctld slurmd
AS_ROOT = $(if $(filter 0,$(shell id -u)),,sudo)

.PHONY: slurm

slurm: | $(AFTER_SETUP)
	@set -e; for daemon in $(SLURM_DAEMONS); do \
		[ -e /lib/systemd/system/$$daemon.service ] || { \
			$(AS_ROOT) mkdir -p /etc/systemd/system; \
			$(AS_ROOT) ln -sfv /dev/null /etc/systemd/system/$$daemon.service; }; \
	done
	tools/setup slurm
