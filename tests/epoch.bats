#!/usr/bin/env bats

load common

check() {
    "$PYTHON" -m check_epoch "$@"
}

@test "matches MNE's epochs and baselines" {
    check against_mne
}

@test "--every, --width and --group average samples" {
    check steps
}

@test "every row is kept, with a reason for each channel that has no values" {
    check reasons
}

@test "rows may be in any order of time" {
    check any_order
}

@test "a time in the far future does not hold back a live stream" {
    check far_future
}

@test "firing rates match a count" {
    check rates
}

@test "spikes that were lost or paused give a gap, not a low rate" {
    check lost_spikes
}

@test "live firing rates come at once, and match the saved ones" {
    check live_rates
}

@test "finds the evoked potential of a real recording" {
    need_data
    "$PECK_ROOT/examples/evoked.sh" "$PECK_DATA/recordings/edf/S001R03.edf" out >peak
    IFS=, read -r height lag <peak
    near "$height" 15.88 0.005
    near "$lag" 0.281 0.001
    [ -s out/evoked.svg ] && [ -s out/trials.svg ]
}

@test "finds the P300 of a real recording" {
    need_data
    "$PECK_ROOT/examples/oddball.sh" "$PECK_DATA/recordings/csv/muse_p300.csv" out >clusters.csv
    near "$(column lag_first <clusters.csv | sed -n 1p)" 0.3 0.05
    near "$(column lag_last <clusters.csv | sed -n 1p)" 0.4 0.05
}

@test "warns when a filter's settling costs more than the first trials" {
    simulate bandit --lfp --trials 20 --channels 1 --rate 250 -o day.peck
    epochs_above() { bandpass -i day.peck --zero-phase --low "$1" | epoch --at outcome_time --window 0,1; }
    epochs_above 0.05 2>warning | plot-export --where 'lag == 0' -o epochs.csv
    grep "$(grep -c unsettled epochs.csv) of 20 rows were lost while a filter settled" warning
    epochs_above 1 2>warning >epochs.peck
    [ ! -s warning ]
}

@test "refuses what it cannot do" {
    refuses 2 'needs --baseline-window' 'epoch --at t --window 0,1 --scale z'
    refuses 2 'needs --spikes' 'epoch --at t --window 0,1 --neurons 1'
    refuses 2 'needs --at' 'epoch --every 1 --spikes spikes'
    refuses 2 'two steps' 'epoch --at t --window 0,1 --spikes s --scale z --baseline-window -1,0'
    simulate bandit --lfp --trials 2 --channels 2 --rate 500 -o day.peck
    refuses 1 "no table 'spikes'" 'epoch -i day.peck --at outcome_time --window 0,1 --spikes spikes'
}
