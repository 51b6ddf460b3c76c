#!/usr/bin/env bats

load common

check() {
    "$PYTHON" -m check_summarize "$1"
}

@test "statistics by group are those of NumPy, whatever the batches" {
    check groups
}

@test "--unit averages within units first, here by bin and in the long layout" {
    check units
}

@test "running totals and cumulative means are those of NumPy" {
    check totals
}

@test "bins include their upper edge and ascend, with the missing one last" {
    simulate bandit --trials 7 | derive 'x=if(trial == 1, 0/0, (8 - trial) * 0.1)' |
        summarize --y trial --bin x --width 0.3 --stats n,min | plot-export >out.csv
    [ "$(cat out.csv)" = $'x,trial_n,trial_min\n0.15,3,5\n0.45,3,2\n,1,1' ]
}

@test "one value has no spread, and none has no mean" {
    simulate bandit --trials 2 | derive 'y=if(trial == 1, 4, 0/0)' |
        summarize --y y --by trial | plot-export >out.csv
    [ "$(cat out.csv)" = $'trial,y_n,y_mean,y_sd,y_sem\n1,1,4,,\n2,0,,,' ]
}

@test "the table is passed on unchanged, unless it is dropped" {
    simulate bandit | summarize --y reward --bin trial --width 9 --accumulate run |
        plot-export -t trials | cmp - <(simulate bandit | plot-export)
    refuses 1 'trials' 'simulate bandit | summarize --y reward --drop-input | plot-export -t trials'
}

@test "mistakes get one line" {
    refuses 1 'choice' 'simulate bandit | summarize --y choice'
    refuses 1 'two columns named trial' \
        'simulate bandit | summarize --y reward --by trial --bin trial --width 5'
    refuses 2 'mode.*median' 'simulate bandit | summarize --y reward --stats mode'
    refuses 2 'needs --width' 'simulate bandit | summarize --y reward --bin trial'
}
