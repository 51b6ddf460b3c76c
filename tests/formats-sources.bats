#!/usr/bin/env bats
# Spikes, photometry, and files that are the channels of one signal.

load common

check() {
    "$PYTHON" "$PECK_ROOT/tests/python/check_sources.py" "$@"
}

@test "NWB units give spikes in order of time" {
    check nwb_units
}

@test "a NEV gives the spikes of its sorted units, on their clocks" {
    check nev_units
}

@test "a Kilosort folder gives spikes, on the clock of any recording given with it" {
    check kilosort
}

@test "pyPhotometry files of each version give their signals and digital edges" {
    check ppd
}

@test "the public photometry recording has its published means and pulses" {
    need_data
    check public_photometry
}

@test "rows that alternate between lights give a channel for each light" {
    check alternating_lights
}

@test "plain NWB time series are signals, and those that run together are one" {
    check nwb_time_series
}

@test "--join makes one signal of a file a channel" {
    check joined_files
}

@test "--join keeps gaps, events and bad spans, and refuses other times or rates" {
    check joined_recordings
}
