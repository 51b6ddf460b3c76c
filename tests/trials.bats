#!/usr/bin/env bats

load common

check() {
    "$PYTHON" "$PECK_ROOT/tests/python/check_trials.py" "$@"
}

@test "a rig's codes give back the table that the task wrote" {
    simulate bandit --lfp --channels 1 --trials 60 --session-trials 20 --missed 0.2 -o day.peck
    trials -i day.peck --prefix rig_ --start 'label == 1' --sum 'rew*' 'reward = label == 5' \
        "choice = if(label == 3, 'S+', 'S-') when label in (3, 4)" \
        'outcome_time = round(time, 3) when label in (3, 4)' | plot-export >made
    derive -i day.peck --replace 'reward = coalesce(reward, 0)' | plot-export >written
    grep -q no_choice made
    for name in trial choice reward outcome_time; do
        diff <(column "rig_$name" <made) <(column "$name" <written)
    done
    diff <(column clock_id <made) <(column clock_id <written)
}

@test "a trial keeps its row when any one event is lost, whatever the batches" {
    check lost_events
}

@test "a repeated event gives the first value and a warning, or the last on request" {
    check repeats
    printf '%s\n' time,label 1,1 2,5 >events.csv
    refuses 1 "'food' is 0 in every trial.*--sum food" \
        "acquire events.csv | trials -t trials --start 'label == 1' 'food = label == 5'"
}

@test "--within ends a trial" {
    check within
}

@test "no trial spans two clocks" {
    check clocks
}

@test "groups keep their own trials, which stay in order of their starts" {
    check groups
}

@test "a live trial goes out as soon as it is complete" {
    check live
}

@test "events read from a file give way to the trials" {
    printf '%s\t%s\n' onset trial_type 1 cue 1.5 'press left' 5 cue >events.tsv
    acquire events.tsv | trials -t trials --start "trial_type == 'cue'" 'side = word(trial_type, 2)' |
        derive --keep start_time,side,trials_status | plot-export >made
    diff made <(printf '%s\n' start_time,side,trials_status 1,left,ok '5,,no_side')
}

@test "rules that cannot work are refused, and one that never starts a trial is warned of" {
    printf '%s\n' time,label 1,go >events.csv
    acquire events.csv -o events.peck
    rules="trials -i events.peck -t trials --start"
    refuses 2 'start' 'trials -i events.peck'
    refuses 2 "no rule makes a column 'x'" "$rules 1 --last x"
    refuses 1 "gives labels" "$rules 1 x=label --sum x"
    refuses 1 "no column 'stamp'" "$rules 1 --time stamp"
    refuses 0 'no event meets --start' "$rules 0"
}

@test "cavanagh2015 has 480 trials a person, and the example fits the pictures that they chose" {
    need_data
    files=("$PECK_DATA"/behaviour/cavanagh2015/sub-*_events.tsv)
    for file in "${files[@]}"; do
        [ "$(acquire "$file" | trials -t trials --start "trial_type == 'Fixation'" | plot-export |
            column trial | tail -1)" -eq 480 ]
    done
    "$PECK_ROOT/examples/cavanagh2015.sh" "${files[@]}" | check cavanagh "${files[@]}"
}

# counts EVENT...: the licks and first side of each trial, given events as TIME,LABEL.
counts() {
    printf '%s\n' time,label "$@" >events.csv
    echo "acquire events.csv | trials -t trials --start \"label == 'cue'\" --within 5 --sum licks \
        \"licks = 1 when label == 'lick'\" \"side = label when label in ('left', 'right')\""
}

@test "events are refused wherever their being out of order would change a trial" {
    refuses 1 'row 3: time goes back from 12 s to 1 s' "$(counts 2,lick 12,lick 1,cue 11,cue)"
    refuses 1 'from 4 s to 3 s' "$(counts 1,cue 4,lick 3,cue)"
    refuses 1 'from 3 s to 2 s' "$(counts 1,cue 3,left 2,right)"
    refuses 1 'from 6 s to 2 s' "$(counts 1,cue 9,other 2,lick)"
    bash -c "$(counts 1,cue 3,lick 2.5,left 2,lick 11,cue 12,right)" | plot-export >trials.csv
    [ "$(column licks <trials.csv | xargs) $(column side <trials.csv | xargs)" = '2 0 left right' ]
}
