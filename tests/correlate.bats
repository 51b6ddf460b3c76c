#!/usr/bin/env bats

load common

check() {
    "$PYTHON" -m check_correlate "$1"
}

@test "rho and the naive p are those of SciPy, with and without ties" {
    check coefficients
}

@test "in a few independent rows, p counts every order of the ranks" {
    check few_rows
}

@test "the line and its intervals are those of SciPy, also far from zero" {
    check regression
}

@test "p is the linear-shift test, computed one shift at a time" {
    check shifts
}

@test "a long table is ranked once and shifted" {
    check long_shifts
}

@test "shifts that tie with the unshifted correlation count" {
    check tied_shifts
}

@test "missing and infinite values are left out, in order" {
    check missing
}

@test "partial correlation agrees with the inverse covariance" {
    check partial
}

@test "--unit tests the mean of Fisher z across units" {
    check units
}

@test "running reports equal results on the rows so far, whatever the batches" {
    check running
}

@test "correlate and contrast hold their error rates under drift" {
    "$PYTHON" -m calibrate_statistics 200
}

@test "p needs 80 rows or --independent, and the status says so" {
    simulate bandit --trials 79 | correlate --y true_rpe --x reward | plot-export >short.csv
    [ -z "$(column p <short.csv)" ]
    [ -z "$(column stars <short.csv)" ]
    [[ $(column status <short.csv) == *--independent* ]]
    simulate bandit --trials 80 | correlate --y true_rpe --x reward | plot-export >enough.csv
    [ "$(column p <enough.csv)" = 0.05 ]
}

@test "a constant column, a one-row group and an empty table stop nothing" {
    simulate bandit | correlate --y reward --x run | plot-export >flat.csv
    [ -z "$(column rho <flat.csv)" ]
    [ "$(column status <flat.csv)" = "x or y does not vary" ]
    simulate bandit | correlate --y reward --x correct --by trial | plot-export >single.csv
    [ "$(column status <single.csv | uniq)" = "too few rows" ]
    simulate bandit | correlate --y reward --x correct --where 'trial < 0' | plot-export >empty.csv
    [ "$(cat empty.csv)" = "$(head -1 flat.csv)" ]
}

@test "the table is passed on, and --prefix lets two results share a pipe" {
    simulate bandit | correlate --y reward --x correct |
        correlate --y reward --x trial --prefix late_ -o both.peck
    cmp <(simulate bandit | plot-export) <(plot-export -i both.peck -t trials)
    [ "$(plot-export -i both.peck -t correlations | column x)" = correct ]
    [ "$(plot-export -i both.peck | column x)" = trial ]
}

@test "mistakes get one line" {
    refuses 1 'gama.*reward' 'simulate bandit | correlate --y gama --x reward'
    refuses 1 'choice' 'simulate bandit | correlate --y reward --x choice'
    refuses 1 'two columns named n' \
        'simulate bandit | derive n=run | correlate --y reward --x trial --by n'
    refuses 2 'give one' 'simulate bandit | correlate --y reward --x trial --unit run --independent'
    refuses 2 'add --running' 'simulate bandit | correlate --y reward --x trial --every 5'
}

@test "the shift test is withheld while a trial has a row for each channel" {
    simulate bandit --lfp --trials 90 --session-trials 90 --channels 2 --rate 500 |
        bandpower --at outcome_time --window 0,0.5 --per-channel -o power.peck
    for test in 'correlate --x true_q_S+' 'contrast --between reward --interleaved'; do
        $test -i power.peck -t power --y gamma_power | plot-export >pooled.csv
        [ "$(column p <pooled.csv)" = '' ]
        column status <pooled.csv | grep 'several rows'
        $test -i power.peck -t power --y gamma_power --by channel | plot-export >apart.csv
        [ "$(column p <apart.csv | grep -c '[0-9]')" -eq 2 ]
    done
    simulate bandit | derive 'frequency = 4000 * (1 + reward)' |
        correlate --x true_q_S+ --y true_rpe | plot-export | column status | grep -x ok
}
