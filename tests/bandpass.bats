#!/usr/bin/env bats

load common

check() {
    "$PYTHON" -m check_filters "$@"
}

@test "matches SciPy's Butterworth filters, started in steady state" {
    check causal bandpass
}

@test "--zero-phase matches sosfiltfilt away from the edges" {
    check zero_phase bandpass
}

@test "keeps a flat channel exactly flat" {
    check flat
}

@test "loses no precision to a large offset" {
    check large_offset 'bandpass --low 1'
}

@test "recovers from NaN and infinity" {
    check bad_samples 'bandpass --low 2' 1
    check bad_samples 'bandpass --low 2 --zero-phase' 1
}

@test "leaves auxiliary channels alone" {
    check auxiliary 'bandpass --low 1 --zero-phase'
}

@test "does not depend on block size" {
    check blocks 'bandpass --low 1 --high 40' 1000
    check blocks 'bandpass --low 10 --zero-phase' 1000
}

@test "restarts at a gap" {
    check gaps 'bandpass --low 1'
    check gaps 'bandpass --low 10 --zero-phase'
}

@test "a high-pass removes the offset of an EDF file's calibration" {
    need_data
    acquire "$PECK_DATA/recordings/edf/mne_test.edf" -o rest.peck
    near "$(bandpass --low 5 -i rest.peck | quality | plot-export | column mean | sed -n 1p)" 0 0.1
}

@test "refuses edges that make no filter" {
    simulate bandit --lfp --trials 2 --channels 3 --rate 1000 -o day.peck
    refuses 2 'give --low' 'bandpass -i day.peck'
    refuses 2 'below --high' 'bandpass --low 9 --high 9 -i day.peck'
    refuses 1 'ends at 500 Hz' 'bandpass --high 500 -i day.peck'
    refuses 1 'downsample first' 'bandpass --low 1e-5 --zero-phase -i day.peck'
}

@test "one channel is filtered as it is among many" {
    check few_channels
}

@test "a slow zero-phase filter holds no more than the signal" {
    [ -z "${PECK_SANITIZED:-}" ] || skip "the sanitizer's own memory would count"
    "$PYTHON" -c 'import numpy as np
np.save("day.npy", np.random.default_rng(0).integers(-999, 999, (100000, 64), "int16"))'
    acquire day.npy --rate 1000 |
        /usr/bin/time -o peak -f %M bandpass --low 0.01 --zero-phase -o out.peck
    [ "$(cat peak)" -lt 40000 ] # kB; the output has 25,600
}
