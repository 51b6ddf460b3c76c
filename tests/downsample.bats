#!/usr/bin/env bats

load common

check() {
    "$PYTHON" -m check_filters "$@"
}

@test "keeps the size and phase of tones up to 0.4 of the new rate" {
    check passband
}

@test "takes 80 dB from whatever would alias onto them" {
    check stopband
}

@test "keeps true time at a measured rate" {
    check true_time
}

@test "covers the whole of a short, flat stretch" {
    check lengths
}

@test "gives the same values from each type of sample" {
    check types
}

@test "loses no precision to a large offset" {
    check large_offset 'downsample 300'
}

@test "keeps NaN and infinity to their own neighbourhood" {
    check bad_samples 'downsample 500' 30
}

@test "does not depend on block size" {
    check blocks 'downsample 1000' 30000
    check blocks 'downsample 1000' 44100
}

@test "restarts at a gap" {
    check gaps 'downsample 90'
}

@test "leaves a signal that has the rate as it is" {
    simulate bandit --lfp --trials 2 --channels 3 --rate 1000 -o day.peck
    cmp <(plot-export -i day.peck) <(downsample 1000 -i day.peck | plot-export)
}

@test "refuses rates that it cannot give" {
    simulate bandit --lfp --trials 2 --channels 3 --rate 1000 -o day.peck
    refuses 1 'already below 2000 Hz' 'downsample 2000 -i day.peck'
    refuses 1 'two steps' 'downsample 0.001 -i day.peck'
    refuses 2 RATE 'downsample -i day.peck'
}
