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

@test "live firing rates come at once, and match the saved ones" {
    check live_rates
}

@test "finds the evoked potential of a real recording" {
    need_data
    acquire "$PECK_DATA/recordings/edf/S001R03.edf" --channels Cz |
        epoch -t events --where "label != 'T0'" --at time --window 0,0.8 --baseline-window -0.2,0 |
        summarize -t epochs --y amplitude --by lag |
        plot-export --columns amplitude_mean,lag,amplitude_n | sort -g | tail -n 1 >peak
    IFS=, read -r height lag count <peak
    near "$height" 15.88 0.005
    near "$lag" 0.281 0.001
    [ "$count" -eq 15 ]
}

@test "refuses what it cannot do" {
    refuses 2 'needs --baseline-window' 'epoch --at t --window 0,1 --scale z'
    refuses 2 'needs --spikes' 'epoch --at t --window 0,1 --neurons 1'
    refuses 2 'needs --at' 'epoch --every 1 --spikes spikes'
    refuses 2 'two steps' 'epoch --at t --window 0,1 --spikes s --scale z --baseline-window -1,0'
    simulate bandit --lfp --trials 2 --channels 2 --rate 500 -o day.peck
    refuses 1 "no table 'spikes'" 'epoch -i day.peck --at outcome_time --window 0,1 --spikes spikes'
}
