#!/usr/bin/env bats
# Recordings that are easily misread.

load common

check() {
    "$PYTHON" "$PECK_ROOT/tests/python/check_pitfalls.py" "$@"
}

@test "a V-Amp's hidden channel is left out, as MNE leaves it" {
    check v_amp
}

@test "a header that the size of its file contradicts is refused" {
    check sizes_against_headers
}

@test "Open Ephys samples without numbers are placed only where sizes tell" {
    check open_ephys_lost_numbers
}

@test "an Open Ephys stream that was synchronised late is on the signal's clock" {
    check open_ephys_late_synchronisation
}

@test "Open Ephys keeps a plugin's lines apart, and units that are no voltage" {
    check open_ephys_sources_and_units
}

@test "a SpikeGLX run that was continued is on a new clock" {
    check spikeglx_continued
}

@test "the files of one PTP clock have one time 0" {
    check gemini
}

@test "a stray time stamp makes no gap, and a lost sample does" {
    check stray_stamps
}

@test "rounded time stamps give the true rate, and only the true gaps" {
    check rounded_stamps
}

@test "times that a recording calls invalid are marked in its signal" {
    check invalid_times
}

@test "the dates of BrainVision segments give the length of each pause" {
    check brainvision_pauses
}

@test "EDF triggers are scaled, and a spare channel needs no range" {
    check edf_triggers_and_ranges
}

@test "XDF trigger channels and numeric markers are events" {
    check xdf_codes
}

@test "every format has the same rule for which channels are neural" {
    check neural_channels
}

@test "a damaged signal is refused only when it is wanted" {
    check damaged_parts
}

@test "the text of a header is read in its format's one encoding" {
    check header_text
}

@test "signals and tables are read back from NWB, MATLAB and NumPy exports" {
    check round_trips
}

@test "tables with axes are read back from those too" {
    check tables_with_axes
}

@test "an EDF export that one spike would round away is refused" {
    check edf_spike
}
