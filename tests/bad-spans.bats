#!/usr/bin/env bats
# Signal that holds numbers but must not be measured, from the source to the trials.

load common

check() {
    "$PYTHON" -m check_bad_spans "$@"
}

@test "held values are found to the sample, and chance rests are not" {
    check finds_held_values
}

@test "the marks do not depend on block size" {
    check ignores_blocks
}

@test "each filter marks all that a rail changes, and no other channel" {
    check covers_what_changed
}

@test "a filter is unsettled for as long as its slowest pole says" {
    check settling_times
}

@test "trials that meet a rail or a dropout are missing, and the others are untouched" {
    check trials_around_a_rail
}

@test "a span that the recording calls invalid is not measured" {
    check invalid_times
}

@test "hum that a notch has not yet removed is not measured" {
    check unsettled_notch
}

@test "export gives the stored samples" {
    check export_is_as_stored
}

@test "only rows that may yet be held are delayed" {
    check does_not_wait
}

@test "an auxiliary channel is watched once it is a reference" {
    check auxiliary_reference
}

@test "the marks of a saved stream follow its channels and its rows" {
    check saved_streams
}
