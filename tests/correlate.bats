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

@test "place in the session is allowed for, and the sessions must agree" {
    check sessions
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

@test "--joint and labels in --partial give the multiple regression" {
    check labels_and_joint
}

@test "--unit is not fooled by a trend that all share" {
    check own_course
}

@test "--unit shifts all units together where they have one x" {
    check shared_shift
}

@test "--unit --independent tests the mean of Fisher z across units" {
    check units
}

@test "running reports equal results on the rows so far, whatever the batches" {
    check running
}

@test "correlate and contrast hold their error rates in random worlds" {
    [ -z "${PECK_SANITIZED:-}" ] || skip 'too slow under the sanitizers'
    "$PYTHON" -m calibrate_statistics 40 2 trials
}

@test "p needs 80 rows or --independent, and the status says so" {
    simulate bandit --trials 79 | correlate --y true_rpe --x reward | plot-export >short.csv
    [ -z "$(column p <short.csv)" ]
    [ -z "$(column stars <short.csv)" ]
    [[ $(column status <short.csv) == too_few_rows_to_shift ]]
    simulate bandit --trials 80 | correlate --session none --y true_rpe --x reward | plot-export >enough.csv
    [ "$(column p <enough.csv)" = 0.05 ]
}

@test "a constant column, a one-row group and an empty table stop nothing" {
    simulate bandit | correlate --y reward --x run | plot-export >flat.csv
    [ -z "$(column rho <flat.csv)" ]
    [ "$(column status <flat.csv)" = no_variation ]
    simulate bandit | correlate --y reward --x correct --by trial | plot-export >single.csv
    [ "$(column status <single.csv | uniq)" = too_few_rows ]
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

@test "trials that have been sorted are refused, and numbers that start afresh are not" {
    test='correlate --y true_rpe --x true_q_S+'
    refuses 1 'not in order.*--sort session,trial' "simulate bandit | derive --sort reward | $test"
    refuses 1 'not in order.*--sort trial' "simulate bandit | derive --sort reward | $test --session none"
    refuses 1 'not in order' 'simulate bandit | derive --sort session,reward |
        contrast --y true_rpe --between reward --interleaved'
    cmp <(simulate bandit | $test | plot-export) \
        <(simulate bandit | derive --by session --replace 'trial = row()' | $test | plot-export)
    simulate bandit | derive --by session --replace 'trial = row()' | $test --session none >/dev/null
    simulate bandit | derive --sort reward | $test --independent >/dev/null
}

@test "mistakes get one line" {
    refuses 1 'gama.*reward' 'simulate bandit | correlate --y gama --x reward'
    refuses 1 'choice' 'simulate bandit | correlate --y reward --x choice'
    refuses 1 'two columns named n' \
        'simulate bandit | derive n=run | correlate --y reward --x trial --by n'
    refuses 2 'give one' 'simulate bandit | correlate --y reward --x trial --shifts 20 --independent'
    refuses 1 "no column 'day'" 'simulate bandit | correlate --y reward --x trial --session day'
    refuses 1 'column u constant.*200' \
        "simulate bandit | derive 'u=if(trial > 1, trial, choice)' | correlate --y reward --x correct --partial u"
    refuses 2 'add --running' 'simulate bandit | correlate --y reward --x trial --every 5'
}
