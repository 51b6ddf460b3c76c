#!/usr/bin/env bats

load common

# condition OPTION...: saves a fly whose codes share no cell, for which the results are exact.
condition() {
    simulate conditioning "$@" | engram --codes disjoint --odours S2,S1 -o fly.peck
}

# after TRIAL COLUMN
after() {
    plot-export -i fly.peck --where "trial == $1" | column "$2"
}

# gives COLUMN TRIAL:VALUE...: each to four decimals.
gives() {
    local pair
    for pair in "${@:2}"; do
        near "$(after "${pair%:*}" "$1")" "${pair#*:}" 0.00005
    done
}

ratio() {
    awk -v a="$1" -v b="$2" 'BEGIN { printf "%.9f", a / b }'
}

@test "extinction adds an aversive engram and keeps the appetitive one" {
    condition --protocol extinction
    gives value_S1 10:3.0426 20:0.0336
    gives engram_count 10:1 11:2 20:2
    plot-export -i fly.peck -t engrams --where 'trial == 20' >engrams.csv
    near "$(column strength <engrams.csv | head -n 1)" 0.9669 0.00005
    [ "$(column valence <engrams.csv | xargs)" = "1 -1" ]
}

@test "the first reversal is the weakest" {
    condition --protocol reversal
    gives preference_S1 4:0.7628 8:-0.7109 12:0.8031 16:-0.8352
    gives engram_count 24:4
    condition --protocol two-odour-reversal
    gives preference 8:0.7628 16:-0.6470 24:0.8085
    gives engram_count 48:4
}

@test "second-order value rises and falls, and is weaker without SMP108" {
    condition --protocol second-order
    gives value_S2 10:0 12:0.8313 15:0.5621 20:0.3954
    gives preference_S1 20:0.7849
    near "$(ratio "$(after 20 value_S1)" "$(after 10 value_S1)")" 0.6954 0.00005
    [ "$(plot-export -i fly.peck -t engrams | column template | tail -n 1)" = "S2 S1" ]
    mapfile -t -O 1 intact < <(plot-export -i fly.peck | column value_S2)

    condition --protocol second-order --smp108 off
    gives preference_S1 20:0.6704
    for pair in 11:1 12:0.8256 13:0.6900 15:0.6073 20:0.7322; do
        trial=${pair%:*}
        near "$(ratio "$(after "$trial" value_S2)" "${intact[trial]}")" "${pair#*:}" 0.00005
    done
}

@test "random codes overlap, and differ between flies and seeds" {
    simulate conditioning --protocol second-order --runs 200 >trials.peck
    engram -i trials.peck --by run | summarize --by trial --y value_S2 -o fly.peck
    near "$(after 10 value_S2_mean)" 0.15 0.03
    near "$(after 10 value_S2_sd)" 0.13 0.03
    near "$(after 12 value_S2_mean)" 0.92 0.03
    first=$(after 12 value_S2_mean)
    engram -i trials.peck --by run --seed 2 | summarize --by trial --y value_S2 -o fly.peck
    [ "$(after 12 value_S2_mean)" != "$first" ]
}

@test "random trials give the results of the full 500-cell model" {
    "$PYTHON" -m check_engram
}

@test "an empty row changes nothing, and a reset makes the fly naive" {
    printf '%s\n' day,events '1,S1 R' 1, '1,S1  r' '2,S1 R' '2,S1 R' >trials.csv
    mapfile -t values < <(acquire trials.csv | engram --reset day | plot-export | column value_S1)
    [ "${values[1]}" = "${values[0]}" ]
    [ "${values[2]}" != "${values[0]}" ]
    [ "${values[*]:3}" = "${values[*]:1:2}" ]
}

@test "long reversal keeps four engrams and a bounded value" {
    simulate conditioning --protocol reversal --cycles 5000 | engram |
        summarize --y value_S1,engram_count --stats n,max | plot-export >summary.csv
    [ "$(column value_S1_n <summary.csv)" -eq 40000 ]
    [ "$(column engram_count_max <summary.csv)" -eq 4 ]
    near "$(column value_S1_max <summary.csv)" 2.5 1
}

@test "bad trials and options get one line" {
    printf 'events,smp108\nS1 R,on\nS1,on\n' >open.csv
    refuses 1 "row 2: 'S1' is not a trial" 'acquire open.csv | engram'
    refuses 1 'must be on or off' 'acquire open.csv | engram --smp108 events'
    refuses 1 "'S1' is not one of A, B" 'simulate conditioning | engram --odours A,B'
    refuses 1 'by run' 'simulate conditioning --runs 2 | engram'
    refuses 2 twice 'engram --odours A,A </dev/null'
}
