#!/usr/bin/env bats
# The scripts and the unit in pipelines/live.

load common
load links

export PECK_BIN=$PECK_BUILD/bin
scripts=$PECK_ROOT/pipelines/live

# The demo leads a process group of its own.
teardown() {
    [ -z "${started[demo]:-}" ] || kill -KILL -- "-${started[demo]}" 2>/dev/null || true
    end_started
}

same_as_replay() {
    OUT=again "$scripts/analyse" A="$(echo spool-A/*)" B="$(echo spool-B/*)"
    for file in {A,B}-{trials,power}.csv; do
        cmp "results/$file" "again/$file"
    done
}

@test "make live-demo gives what a replay of its spools gives" {
    timeout 120 make -s -C "$PECK_ROOT" -o all live-demo BUILD="$PECK_BUILD" \
        LIVE_DEMO_FOLDER="$PWD" LIVE_DEMO_FLAGS='--trials 5 --speed 20 --channels 4' 3>&-
    [ "$(column A.gamma <results/A-trials.csv | grep -c .)" -eq 5 ]
    [ "$(column B.qlearn_status <results/B-trials.csv | grep -c .)" -eq 5 ]
    run ! cmp -s results/A-power.csv results/B-power.csv
    grep -q 'Rig B' results/B.svg
    same_as_replay
}

@test "the plot is drawn while the rigs run, and Ctrl-C leaves whole results" {
    start demo setsid "$scripts/demo" --trials 100 --speed 10 --channels 2
    eventually grep -qs '</svg>' results/B.svg
    has_trials() { grep -Eq 'rows +B.trials' <(frames --list results/results.peck 2>/dev/null); }
    eventually has_trials
    kill -INT -- "-${started[demo]}"
    eventually stopped demo
    wait "${started[demo]}"
    run ! grep -v spooling demo.err
    same_as_replay
}

@test "a rig and its analysis use keys" {
    frames --keygen rig
    frames --keygen lab
    simulate bandit --lfp --trials 2 --channels 2 -o day.peck
    address=$(loopback)
    start rig env LISTEN="$address" KEY=rig.key ALLOW=lab.pub "$scripts/rig" \
        --realtime --speed 50 day.peck
    refuses 1 key "OUT=none '$scripts/analyse' A=$address"
    OUT=results KEY=lab.key ALLOW=rig.pub "$scripts/analyse" A="$address"
    ends rig 0 spooling
    [ "$(column trial <results/A-trials.csv | xargs)" = "1 2" ]
}

@test "the scripts refuse what is unsafe or incomplete" {
    simulate bandit --trials 2 -o day.peck
    refuses 2 'needs keys' "LISTEN=tcp://0.0.0.0:5555 '$scripts/rig' day.peck"
    refuses 2 usage "'$scripts/rig'"
    refuses 2 usage "'$scripts/analyse' day.peck"
}

@test "systemd accepts the unit" {
    command -v systemd-analyze >/dev/null || skip "systemd is not installed"
    sed "s|/usr/local/share/peck|$PECK_ROOT|" "$scripts/peck-rig.service" >peck-rig.service
    run -0 systemd-analyze verify --man=no ./peck-rig.service
    [[ $output != *peck-rig* ]]
}
