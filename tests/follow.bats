#!/usr/bin/env bats
# acquire --realtime and --follow, and JSON lines.

load common
load links
load live

@test "--realtime takes the recording's time, and changes no number" {
    simulate bandit --trials 4 --channels 2 --files day
    analyse() { notch 50 | bandpower --at outcome_time --window 0,0.5 | plot-export; }
    seconds=$(acquire day1.ns? | plot-export | column time | tail -n 1)
    began=$EPOCHREALTIME
    acquire --realtime --speed 40 day1.* -o live.peck
    awk -v took="$(awk "BEGIN { print $EPOCHREALTIME - $began }")" -v due="$seconds" \
        'BEGIN { exit !(took >= due / 40 && took < due / 4) }'
    frames live.peck | grep '^live stream'
    analyse <live.peck | cmp - <(acquire day1.* | analyse)
}

@test "--realtime gives a lone table's rows at their times, and closes at Ctrl-C" {
    printf 'trial,outcome_time\n1,10\n2,10.1\n3,500\n' >log.csv
    start rig acquire --realtime log.csv
    has_two() { [ "$(frames --list rig.out 2>/dev/null | grep -c rows)" -eq 2 ]; }
    eventually has_two
    signal INT rig
    ends rig 0
    [ "$(plot-export <rig.out | column trial | xargs)" = "1 2" ]
}

@test "every file of a recording may be named" {
    printf '%s\n' 'Brain Vision Data Exchange Header File Version 1.0' '[Common Infos]' \
        DataFile=rec.eeg DataFormat=BINARY DataOrientation=MULTIPLEXED NumberOfChannels=1 \
        SamplingInterval=1000 '[Binary Infos]' BinaryFormat=INT_16 '[Channel Infos]' \
        Ch1=Cz,,1,uV >rec.vhdr
    printf '\1\0\2\0' >rec.eeg
    printf 'a,b\n1,2\n' >rec.tsv
    [ "$(acquire rec.* | plot-export | column Cz | xargs)" = "1 2" ]
    [ "$(acquire --concat rec.* | plot-export | column Cz | xargs)" = "1 2" ]
    [ "$(acquire --concat rec.vhdr rec.vhdr | plot-export | column Cz | xargs)" = "1 2 1 2" ]
}

@test "a public recording gives the same while it grows" {
    need_data
    check check_follow public_recordings
}

@test "a growing NSx, NEV and log give what the finished files give" {
    check check_follow cerebus_and_log
}

@test "a pause in a growing NSx is a gap" {
    check check_follow pauses
}

@test "NSx 2.1 is followed" {
    check check_follow old_nsx
}

@test "a clock reset is followed, but not with events" {
    check check_follow clock_reset
}

@test "at Ctrl-C, half a row and half a line are left out" {
    check check_follow partial_rows
}

@test "a log that is late holds nothing up" {
    check check_follow late_log
}

@test "a change anywhere in what was read of a log is noticed" {
    check check_follow early_change
}

@test "a log may be saved anew, but not changed" {
    check check_follow rewritten_log
}

@test "a file of JSON lines has a column for every key" {
    check check_follow json_file
}

@test "a JSON value reads the same however its line is laid out" {
    check check_follow json_values
}

@test "JSON lines from a pipe go on one by one" {
    check check_follow json_pipe
}

@test "task programs come and go on a private socket" {
    check check_follow json_socket
}

@test "live JSON lines keep their order from one table to another" {
    check check_follow json_order
}

@test "the JSON port is for this machine only" {
    check_isolated check_follow json_port
}

@test "following stops when the reader leaves" {
    printf 'a,b\n1,2\n' >log.csv
    timeout 20 acquire --follow log.csv | head -c 1 >/dev/null
    timeout 20 acquire --follow A=log.csv B=log.csv | head -c 1 >/dev/null
}

@test "what cannot be live is refused" {
    printf 'a,b\n1,2\n' >log.csv
    printf '{"a": 1}\n[2]\n' >log.jsonl
    simulate bandit --lfp --trials 1 --channels 1 | plot-export -s signal -o day.edf
    refuses 2 'day.edf cannot be read live' 'acquire --follow day.edf'
    printf 'Brain Vision Data Exchange Header File Version 1.0\n' >day.vhdr
    refuses 2 'day.vhdr cannot be read live' 'timeout 20 acquire --follow day.vhdr'
    refuses 2 'cannot go with --concat' 'acquire --follow --concat log.csv'
    refuses 2 'goes with --realtime' 'acquire --speed 2 log.csv'
    refuses 2 "both have 'trials'" 'acquire --follow log.csv ./log.csv'
    refuses 1 'line 2: it is not one whole JSON object' 'acquire log.jsonl'
    refuses 1 'line 1 is over the limit' '(printf "{\"a\""; yes | tr -d "\n") 2>/dev/null | acquire'
    refuses 1 'is not a socket' 'acquire json+ipc://log.csv'
    [ -s log.csv ]
}
