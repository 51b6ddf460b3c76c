#!/usr/bin/env bats

load common

check() {
    "$PYTHON" "$PECK_ROOT/tests/python/check_acquire.py" "$@"
}

@test "NSx 2.3 and 3.0 give microvolts, with the events of the NEV" {
    check nsx_versions
}

@test "NSx 2.1 takes its gains from the NEV, and keeps its last sample" {
    check nsx_21
}

@test "a pause is a gap, and a packet that follows on is not" {
    check pauses
}

@test "a clock reset starts a clock, and rows that could be on either have none" {
    check clock_resets
}

@test "a crashed recording gives its whole samples and a warning" {
    check crashes
}

@test "EDF and BDF give a signal for each rate, and events from Status" {
    check edf_and_bdf
}

@test "annotations come in order of time, and EDF+D keeps its gaps" {
    check annotations
}

@test "BDF agrees with MNE" {
    check agrees_with_mne
}

@test "--block and --channels leave the values alone, and events precede their samples" {
    check blocks_and_marks
}

@test "bare samples come from a file or a pipe" {
    check raw_samples
}

@test "--concat numbers sessions, trials and clocks, and loses no column" {
    check sessions
}

@test "--concat joins signals whose gains differ, and refuses another rate" {
    check unlike_sessions
}

@test "named sources are merged in order of time, tables first" {
    check named_rigs
}

@test "MATLAB vectors, matrices, cells and structures become columns" {
    check matlab
}

@test "the public recordings give what Neo, edfio and MNE read" {
    need_data
    check public_recordings
}

@test "sources that cannot go together are refused with the remedy" {
    simulate bandit --lfp --channels 1 --trials 2 -o a.peck
    printf 'x\n1\n' >t.csv
    refuses 2 'give --concat' 'acquire a.peck a.peck'
    refuses 2 'each table after its recording' 'acquire --concat t.csv a.peck'
    refuses 2 'needs a signal' 'acquire t.csv --channels x'
    refuses 2 'needs --rate' 'acquire --raw int16 t.csv'
}

@test "a source that is absent, empty, cut or of another kind gives one line, and no output" {
    simulate bandit -o a.peck
    head -c -20 a.peck >cut.peck
    head -c 4096 /dev/zero >zeros
    touch empty
    refuses 1 'absent: No such file' 'acquire absent | plot-export -o out.csv'
    refuses 1 'empty is empty' 'acquire empty | plot-export -o out.csv'
    refuses 1 'is a folder' 'acquire . | plot-export -o out.csv'
    refuses 1 'known kind of recording' 'acquire zeros | plot-export -o out.csv'
    refuses 1 'cut.peck is truncated' 'acquire cut.peck -o out.peck'
    refuses 1 'cut.peck is truncated' 'acquire --concat a.peck cut.peck -o out.peck'
    [ ! -e out.csv ] && [ ! -e out.peck ]
}

@test "saved results are appended like table files, and keep their own columns" {
    printf 'x\n1\n' >day.csv
    acquire --concat day.csv day.csv | derive y=2 -o bird-a.peck
    acquire --concat day.csv -o bird-b.peck
    acquire bird-a.peck bird-b.peck | plot-export | diff - <(printf '%s\n' \
        session,trial,x,file,y,bird 1,1,1,day.csv,2,a 2,2,1,day.csv,2,a 1,1,1,day.csv,,b)
}

@test "no source is overwritten by the output" {
    for n in {1..12}; do simulate bandit --trials 3 --seed "$n" -o "$n.peck"; done
    cp 12.peck before
    run ! acquire --concat {1..12}.peck -o 12.peck
    cmp before 12.peck
}

@test "an endless source stops quietly when its reader leaves" {
    acquire --raw int16 --rate 1000 --channel-count 1 /dev/zero 2>said | head -c 100 >/dev/null
    [ ! -s said ]
}

@test "a stream from a socket can be given a table" {
    printf 'x\n7\n' >t.csv
    printf 'c\n1\n2\n' | timeout 20 acquire --rate 1 -o ipc://rig 3>&- &
    timeout 20 acquire ipc://rig t.csv -o both.peck
    wait "$!"
    [ "$(plot-export -i both.peck | column c | xargs)" = '1 2' ]
    [ "$(plot-export -i both.peck -t trials | column x)" = 7 ]
}
