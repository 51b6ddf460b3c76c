#!/usr/bin/env bats
# simulate drift and simulate conditioning.

load common

@test "steps and noise have the variances in their rows" {
    simulate drift --world figure3d --runs 40 --trials 2500 |
        derive --by run 'step=(state - previous(state)) / sqrt(volatility)' \
            'noise=(reward - state) / sqrt(stochasticity)' 'both=step * noise' \
            'first=state when trial == 1' |
        summarize --y step,noise,both,first | plot-export >summary.csv
    for expected in step_mean:0 step_sd:1 noise_mean:0 noise_sd:1 both_mean:0; do
        near "$(column "${expected%:*}" <summary.csv)" "${expected#*:}" 0.01
    done
    [ "$(column first_sd <summary.csv)" = 0 ]
}

# switches COLUMN OPTION...: the trials at which the column takes a new value, with that value.
switches() {
    simulate drift "${@:2}" | plot-export | column "$1" |
        awk 'NR == 1 || $1 != last { print NR ":" $1 } { last = $1 }' | xargs
}

@test "the worlds switch where the manual says" {
    [ "$(switches volatility --world figure1)" = "1:0.2 501:1" ]
    [ "$(switches volatility --world figure3c)" = "1:0.2 151:8.2 501:0.2 851:8.2" ]
    [ "$(switches stochasticity --world figure3c)" = "1:2.2 201:5.2 701:2.2" ]
    [ "$(switches volatility --world figure3d --trials 500)" = "1:0.4 201:8.4 401:0.4" ]
    [ "$(switches stochasticity --world figure3d --trials 300)" = "1:2.5 51:10.5 201:2.5" ]
}

@test "a run depends on the seed and its number, and not on how much is asked for" {
    simulate drift --runs 2 --trials 7 | plot-export >short.csv
    simulate drift --runs 3 --trials 1500 | plot-export --where 'run < 3 and trial < 8' |
        cmp - short.csv
    simulate drift --runs 2 --trials 7 --seed 2 | plot-export | cat - short.csv >both.csv
    [ "$(column reward <both.csv | sort -u | grep -c '[0-9]')" -eq 28 ]
}

@test "a schedule has a row for each trial, or for each change" {
    printf 'Volatility;Stochasticity\r\n0,5;1\r\n0,5;2\r\n3;0\r\n' >each.csv
    [ "$(simulate drift --schedule each.csv | plot-export | column volatility | xargs)" = "0.5 0.5 3" ]
    printf 'trial,volatility,stochasticity\n1,1,1\n40,2,1\n1200,3,1\n' >changes.csv
    [ "$(switches volatility --schedule changes.csv --trials 2000)" = "1:1 40:2 1200:3" ]
}

@test "a bad world gets one line" {
    printf 'trial,volatility,stochasticity\n2,1,1\n' >late.csv
    printf 'volatility,stochasticity\n1,1\n-1,1\n' >negative.csv
    printf 'volatility,noise\n1,1\n' >unnamed.csv
    refuses 1 'late.csv: row 1.*start at 1' 'simulate drift --schedule late.csv'
    refuses 1 'negative.csv: row 2' 'simulate drift --schedule negative.csv'
    refuses 1 "no column 'stochasticity'" 'simulate drift --schedule unnamed.csv'
    refuses 2 'give both' 'simulate drift --volatility 1'
    refuses 2 'only one' 'simulate drift --world figure2 --schedule late.csv'
}

@test "a written protocol gives its phases, rounds and trials" {
    simulate conditioning --protocol '2 x A R,B  nothing; B A p;' --cycles 2 --smp108 off \
        --off-from 4 | plot-export --where 'trial >= 3' --columns phase,round,events,smp108 >got
    printf '%s\n' phase,round,events,smp108 '1,2,A R,on' '1,2,B nothing,on' '2,1,B A P,on' \
        '3,1,A R,on' '3,1,B nothing,on' '3,2,A R,on' '3,2,B nothing,on' '4,1,B A P,off' | diff - got
}

@test "a bad protocol gets one line" {
    refuses 2 'extinction, reversal' 'simulate conditioning --protocol extintion'
    refuses 2 'needs a count' "simulate conditioning --protocol '10 S1 R'"
    refuses 2 'needs a count' "simulate conditioning --protocol '0x S1 R'"
    refuses 2 'not a trial' "simulate conditioning --protocol '3x S1 R S2'"
    refuses 2 'earlier --off-from' "simulate conditioning --protocol '3x S1 R' --smp108 off"
}
