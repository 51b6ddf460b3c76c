#!/usr/bin/env bats
# acquire openephys://, each test in a network of its own.

load common
load live

@test "a late join learns the channels, and starts at the first whole block" {
    check_isolated check_plugin late_join
}

@test "lost messages are gaps, and a new acquisition is a new clock" {
    check_isolated check_plugin losses
}

@test "an old plugin's channels are numbered, and a change of channels is an error" {
    check_isolated check_plugin old_plugin_and_changed_channels
}

@test "channels, words and sources are those of the recording, even as message numbers wrap" {
    check_isolated check_plugin like_its_recording
}

@test "channels without names must be named or chosen" {
    check_isolated check_plugin unnamed_channels
}

@test "another kind of publisher is refused" {
    check_isolated check_plugin another_publisher
}

@test "a pipeline that stalls loses nothing" {
    check_isolated check_plugin stalled_reader
}
