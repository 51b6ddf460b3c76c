#!/usr/bin/env bats
# simulate bandit.

load common

@test "the bird learns and chooses as the manual says" {
    "$PYTHON" -m check_bandit learner
}

@test "the field potential has the stated spectrum and coupling" {
    "$PYTHON" -m check_bandit spectrum
}

@test "the seed decides everything, and a run does not depend on how many there are" {
    simulate bandit --runs 3 | plot-export --where 'run == 1' >first.csv
    simulate bandit | plot-export | cmp - first.csv
    simulate bandit --seed 2 | plot-export >other.csv
    run -1 cmp -s first.csv other.csv
}

@test "files, a lone session, any block and a live run all hold the same samples" {
    study=(simulate bandit --trials 4 --session-trials 2 --channels 3 --rate 1000)
    "${study[@]}" --files day
    acquire day2.ns2 | plot-export >file.csv
    "${study[@]}" --session 2 --lfp --block 7 | plot-export | cmp - file.csv
    "${study[@]}" --session 2 --realtime --speed 500 | plot-export | cmp - file.csv
    "${study[@]}" --session 2 | plot-export | cmp - day2.csv
}

@test "--files replaces nothing unless it is told to" {
    echo precious >day2.csv
    again='simulate bandit --trials 4 --session-trials 2 --channels 1 --files day'
    refuses 2 'day2.csv exists.*--overwrite' "$again"
    [ "$(ls) $(<day2.csv)" = 'day2.csv precious' ]
    $again --overwrite
    [ "$(column trial <day2.csv | xargs)" = '3 4' ]
}

@test "file names sort in the order of the sessions" {
    simulate bandit --trials 10 --session-trials 1 --channels 1 --rate 30000 --files day
    [ "$(echo day*.ns5 | cut -d' ' -f2,10)" = "day02.ns5 day10.ns5" ]
}

@test "drawn birds come from the priors" {
    simulate bandit --draw two-rate --runs 20000 --trials 1 |
        summarize -t truth --y true_beta,true_alpha_pos | plot-export >drawn.csv
    near "$(column true_beta_mean <drawn.csv)" 6 0.15
    near "$(column true_beta_sd <drawn.csv)" 5.477 0.2
    near "$(column true_alpha_pos_sd <drawn.csv)" 0.2795 0.005
    [ "$(simulate bandit --draw one-rate | plot-export -t truth | column true_bias)" = 0 ]
}

@test "each trial takes the fitted stage whose centre is nearest" {
    printf 'alpha_pos,alpha_neg,beta,first_trial,last_trial\n.1,.2,3,1,3\n.3,.4,7,3,7\n' >fits.csv
    [ "$(simulate bandit --fits fits.csv --trials 6 | plot-export | column true_beta | xargs)" = \
        "3 3 3 7 7 7" ]
    tail -n 2 fits.csv >more.csv
    cat more.csv >>fits.csv
    refuses 1 'fits.csv: row 3.*one animal' 'simulate bandit --fits fits.csv'
}

@test "mistakes are refused" {
    refuses 2 'out of range' 'simulate bandit --alpha-pos 1.5'
    refuses 2 'divides 30000' 'simulate bandit --files day --rate 44100'
    refuses 2 'only 20 sessions' 'simulate bandit --session 21'
    refuses 2 "'pigeon' is not one of bandit" 'simulate pigeon --trials 5'
}
