#!/usr/bin/env bats

load common

check() {
    "$PYTHON" -m check_filters "$@"
}

@test "matches NumPy's mean and median of the chosen channels" {
    check references
}

@test "a bad sample in the reference blanks that row alone" {
    check bad_reference
}

@test "leaves auxiliary channels alone" {
    check auxiliary reref
}

@test "makes a lone reference auxiliary" {
    check lone_reference
}

@test "does not depend on block size" {
    check blocks 'reref --method median' 1000
}

@test "refuses a reference that it cannot form" {
    simulate bandit --lfp --trials 2 --channels 3 --rate 1000 -o day.peck
    refuses 1 "no channel 'Cz'.*ch1, ch2, ch3" 'reref --reference Cz -i day.peck'
    refuses 1 'no channel is left' 'reref --exclude ch1,ch2,ch3 -i day.peck'
    refuses 1 'only neural channel' 'acquire day.peck --channels ch1 | reref'
}

@test "a bad channel counts neither in the reference nor in mean power" {
    simulate bandit --lfp --trials 2 --channels 4 --rate 1000 -o day.peck
    power() { bandpower --every 2 | plot-export | column gamma_power | sed -n 3p; }
    expected=$(acquire day.peck --channels ch1,ch2,ch4 | reref | power)
    near "$(reref --bad CH3 -i day.peck | power)" "$expected" 1e-4
    [ "$(reref --exclude ch3 -i day.peck | power)" != "$expected" ]
}

@test "--fit and --dff match NumPy's least squares, recording by recording" {
    check fitted_reference
}

@test "--fit leaves out held and missing samples, and --fit-first all later ones" {
    check fitted_rows
}

@test "--fit does not depend on block size" {
    check blocks 'reref --fit --reference ch2' 1000
}

@test "--bipolar and --pairs give differences" {
    check bipolar
}

@test "refuses dF/F without a brightness, and pairs that it cannot form" {
    simulate bandit --lfp --trials 2 --channels 3 --rate 1000 -o day.peck
    refuses 1 'put bandpass --low after' 'bandpass --low 1 -i day.peck | reref --dff --reference ch3'
    refuses 2 'needs the control' 'reref --dff -i day.peck'
    refuses 2 'no common reference' 'reref --bipolar --fit -i day.peck'
    refuses 2 'wants A:B' 'reref --pairs ch1 -i day.peck'
    refuses 1 'with itself' 'reref --pairs ch1:ch1 -i day.peck'
    refuses 1 'two neural channels' 'acquire day.peck --channels ch1 | reref --bipolar'
}
