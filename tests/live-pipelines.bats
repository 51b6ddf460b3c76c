#!/usr/bin/env bats
# The scripts and the unit in pipelines/live.

load common
load links

export PECK_BIN=$PECK_BUILD/bin
scripts=$PECK_ROOT/pipelines/live

# The demo leads a process group of its own. What analyse started ends when it does.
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
        LIVE_DEMO_FOLDER="$PWD" LIVE_DEMO_FLAGS='--trials 5 --speed 20 --channels 4' \
        LIVE_DEMO_PORT="$(loopback | sed 's/.*://')" 3>&-
    [ "$(column gamma <results/A-trials.csv | grep -c .)" -eq 5 ]
    [ "$(column qlearn_status <results/B-trials.csv | grep -c .)" -eq 5 ]
    run ! cmp -s <(column gamma <results/A-trials.csv) <(column gamma <results/B-trials.csv)
    grep -q 'Rig B' results/B.svg
    same_as_replay
}

has_trials() {
    grep -Eq 'rows +trials' <(frames --list "$1/unfinished" 2>/dev/null)
}

@test "Ctrl-C leaves whole results, even of rigs that are slow to stop" {
    mkdir noted
    cat >noted/simulate <<END
#!/bin/sh
echo \$\$ >>simulators
exec "$PECK_BIN/simulate" "\$@"
END
    chmod +x noted/simulate
    start demo env PECK_BIN=noted setsid "$scripts/demo" --trials 100 --speed 10 --channels 2
    eventually has_trials results/A
    eventually has_trials results/B
    mapfile -t simulators <simulators
    kill -STOP "${simulators[@]}"
    kill -INT -- "-${started[demo]}"
    sleep 1
    kill -CONT "${simulators[@]}"
    eventually stopped demo
    wait "${started[demo]}"
    run ! grep -v spooling demo.err
    same_as_replay
}

@test "a hang-up saves what was measured, and so does the next run after a kill" {
    start rig simulate bandit --lfp --realtime --speed 10 --channels 2 -o ipc://rig --spool day.peck
    start analysis env OUT=hung "$scripts/analyse" A=ipc://rig
    eventually has_trials hung/A
    signal HUP analysis
    ends analysis 0 "A: .*stopped reading"
    [ "$(column gamma <hung/A-trials.csv | grep -c .)" -ge 1 ]
    mkdir -p killed/A
    head -c -300 hung/A/*.peck >killed/A/unfinished
    start analysis env OUT=killed "$scripts/analyse" A=ipc://nowhere
    eventually test -s killed/A-power.csv
    signal TERM analysis
    ends analysis 1 "faults of: A"
}

@test "a stop reaches a stage that has not started yet" {
    mkdir late
    cat >late/acquire <<END
#!/bin/sh
trap '' INT
touch starting
sleep 1
exec env --default-signal=INT "$PECK_BIN/acquire" "\$@"
END
    chmod +x late/acquire
    start analysis env OUT=results PECK_BIN=late "$scripts/analyse" A=ipc://nowhere
    eventually test -e starting
    signal TERM analysis
    ends analysis 1 "faults of: A"
}

@test "each rig has its own settings, and a mistake in one costs the others nothing" {
    simulate bandit --lfp --trials 4 --channels 2 | derive --rename fed=outcome_time -o day.peck
    printf '%s\n' 'Rig;Source;Outcome_time;Rate' 'one;day.peck;fed;' 'two;day.peck;;' \
        'three;day.peck;fed;fast' >rigs.csv
    OUT=results run -1 "$scripts/analyse" rigs.csv
    [[ $output == *"two: bandpower: "*outcome_time* && $output == *"three: downsample: "* ]]
    [[ ${lines[-1]} == *"faults of: two three" ]]
    [ "$(column gamma <results/one-trials.csv | grep -c .)" -eq 4 ]
    printf '%s\n' rig,source,main one,day.peck,60 >rigs.csv
    refuses 2 "column 'main', which is none of" "'$scripts/analyse' rigs.csv"
}

@test "eight rigs are killed, frozen, restarted and mislabelled at random, and no other suffers" {
    [ -z "${PECK_SANITIZED:-}" ] || skip "the sanitizers make eight analyses too slow"
    "$PYTHON" -m soak "$scripts/analyse" 3>&-
}

@test "a rig and its analysis use keys" {
    frames --keygen rig
    frames --keygen lab
    simulate bandit --lfp --trials 2 --channels 2 -o day.peck
    address=$(loopback)
    start rig env LISTEN="$address" KEY=rig.key ALLOW=lab.pub "$scripts/rig" \
        --realtime --speed 50 day.peck
    start keyless env OUT=none "$scripts/analyse" A="$address"
    eventually grep '^A: .*key' keyless.err
    crash keyless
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
