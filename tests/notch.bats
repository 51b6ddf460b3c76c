#!/usr/bin/env bats

load common

check() {
    "$PYTHON" -m check_filters "$@"
}

@test "matches SciPy's band-stop filters, with and without harmonics" {
    check causal notch
}

@test "--zero-phase matches sosfiltfilt away from the edges" {
    check zero_phase notch
}

@test "removes a real 43 dB mains peak" {
    need_data
    check mains_peak "$PECK_DATA/recordings/csv/muse_p300.csv"
}

@test "recovers from NaN and infinity" {
    check bad_samples 'notch 50' 1
}

@test "leaves auxiliary channels alone" {
    check auxiliary 'notch 50'
}

@test "does not depend on block size" {
    check blocks 'notch 60 --harmonics' 1000
}

@test "refuses a notch that does not fit" {
    simulate bandit --lfp --trials 2 --channels 3 --rate 1000 -o day.peck
    refuses 1 'ends at 500 Hz' 'notch 499.5 -i day.peck'
    refuses 2 width 'notch 50 --width 50 -i day.peck'
    refuses 2 harmonics 'notch 50 --up-to 1e9 -i day.peck'
}

@test "auto removes the mains that is there, or both when it cannot tell" {
    check finds_mains
}

@test "auto looks again at each recording" {
    check mains_of_each_recording
}

@test "auto does not depend on block size" {
    check blocks 'notch auto' 1000
}

@test "auto finds the mains of a real recording" {
    need_data
    muse() { acquire "$PECK_DATA/recordings/csv/muse_p300.csv" --rate 256 | notch "$1" | plot-export; }
    cmp <(muse auto) <(muse 50)
}
