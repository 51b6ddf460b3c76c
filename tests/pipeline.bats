#!/usr/bin/env bats
# The main pipeline as a whole.

load common
load links

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    simulate bandit --trials 100 --rate 30000 --channels 2 --missed 0.05 --files day \
        --alpha-pos 0.3 --alpha-neg 0.3
}

data=$BATS_FILE_TMPDIR
power=(bandpower --at outcome_time --window '0,0.5' --baseline iti_time --baseline-window '3,3.5')

# session N [OPTION...]
session() {
    acquire "$data/day$1.ns5" "$data/day$1.csv" "${@:2}" | downsample 1000 | bandpass --low 1 |
        notch 50 | "${power[@]}"
}

@test "from recordings to the correlation that was put in" {
    session 1 >day1.peck
    session 2 >day2.peck
    acquire --concat day*.peck | reject | qlearn --model two-rate -o bird.peck
    [ "$(plot-export -i bird.peck -t trials | column trial | xargs)" = "$(seq 100 | xargs)" ]
    correlate -i bird.peck --y gamma --x q_S+,q_S-,rpe | plot-export >result.csv
    [ "$(column x <result.csv | xargs)" = "q_S+ q_S- rpe" ]
    near "$(column slope <result.csv | head -n 1)" 1 0.4
}

@test "the block size changes no byte of the result" {
    session 1 | plot-export >default.csv
    [ "$(column gamma <default.csv | grep -c .)" -gt 40 ]
    for ms in 1 37 1000; do
        session 1 --block "$ms" | plot-export | cmp - default.csv
    done
}

@test "pipes, files and sockets give the same bytes" {
    session 1 | plot-export >pipes.csv
    acquire "$data/day1.ns5" "$data/day1.csv" -o raw.peck
    downsample 1000 -i raw.peck -o slow.peck
    bandpass --low 1 <slow.peck >steady.peck
    notch 50 -i steady.peck | "${power[@]}" | plot-export | cmp - pipes.csv

    tcp=$(loopback)
    start rig acquire "$data/day1.ns5" "$data/day1.csv" -o ipc://raw
    start relay downsample 1000 -i ipc://raw -o "$tcp"
    bandpass --low 1 -i "$tcp" | notch 50 | "${power[@]}" | plot-export | cmp - pipes.csv
    ends rig 0
    ends relay 0
}

@test "a killed stage fails the last one, with one line and no result" {
    mkfifo link
    start rig simulate bandit --lfp --runs 1000 -o link
    start rest bash -c 'tee seen <link | notch 50 | downsample 1000 | plot-export -o result.csv'
    eventually holds seen 10000
    crash rig
    ends rest 1 '^notch: .*truncated'
    [ -z "$(find . -name '*result*')" ]
}

@test "a wrong column or the wrong kind of file fails the last stage, with one line" {
    rest='qlearn | correlate --y reward --x rpe | plot-export -o result.csv'
    refuses 1 "no column 'onset'.*outcome_time" \
        "acquire $data/day1.ns5 $data/day1.csv | bandpower --at onset --window 0,1 | $rest"
    refuses 1 '^acquire: ' "acquire /bin/sh | $rest"
    refuses 1 'not a peck stream.*acquire' "reject -i $data/day1.csv | $rest"
    [ -z "$(find . -name '*result*')" ]
}

@test "head ends the pipeline quietly" {
    acquire "$data/day1.ns5" 2>said | notch 50 2>>said | plot-export 2>>said | head -n 2 >top
    [ ! -s said ]
    [ "$(head -n 1 top)" = time,ch1,ch2 ]
}

@test "a recording is never replaced by a stream" {
    cp "$data/day1.csv" .
    refuses 2 'not a peck stream' 'simulate bandit -o day1.csv'
    cmp day1.csv "$data/day1.csv"
}

@test "frames are not written to a terminal" {
    run -2 script -qec 'simulate bandit' /dev/null
    [[ $output == *"not for a terminal"* ]]
}

@test "samples are copied where they cannot be spliced, and reach a non-blocking pipe whole" {
    [ -z "${PECK_SANITIZED:-}" ] || skip "the leak checker cannot run under strace"
    simulate bandit --trials 3 --rate 30000 --channels 8 --files day
    acquire day1.ns5 | cat >spliced.peck
    strace -f -o calls -e trace=splice -e inject=splice:error=EINVAL acquire day1.ns5 |
        cmp - spliced.peck
    grep -q INJECTED calls
    "$PYTHON" -c 'import os; os.set_blocking(1, False); os.execvp("acquire", ["acquire", "day1.ns5"])' |
        (sleep 0.3 && cat) | cmp - spliced.peck
}
