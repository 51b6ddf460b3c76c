#!/usr/bin/env bats
# acquire lsl://. Each test has a network of its own, so that its discovery reaches no other.

load common
load live

with_liblsl() {
    export PECK_LIBLSL=${PECK_LIBLSL:-$PECK_BUILD/liblsl/lib/liblsl.so}
    [ -e "$PECK_LIBLSL" ] || skip "liblsl is not installed; run make liblsl"
    check_isolated check_lsl "$1"
}

@test "a signal has its channels' names and units, and markers may join later" {
    with_liblsl signal_and_markers
}

@test "lost samples are gaps, whatever their type" {
    with_liblsl lost_samples
}

@test "trigger channels and numeric markers are events, and a stray stamp is no gap" {
    with_liblsl codes_and_strays
}

@test "markers stay on their samples when the true rate is not the nominal one" {
    with_liblsl drifting_rate
}

@test "a program that is restarted is found again, after a gap" {
    with_liblsl restarted_outlets
}

@test "LSL is read beside a rig on a socket" {
    with_liblsl beside_a_socket
}

@test "streams of one name must be told apart" {
    with_liblsl namesakes
}

@test "without liblsl, acquire says what it needs" {
    refuses 1 'needs liblsl.*PECK_LIBLSL' 'PECK_LIBLSL=./absent.so acquire lsl://EEG'
    refuses 2 'name the streams' 'PECK_LIBLSL=./absent.so acquire lsl://'
}
