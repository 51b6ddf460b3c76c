#!/usr/bin/env bats

load common

both() {
    qlearn --by run --model one-rate --prefix one_ "$@" | qlearn --by run "$@"
}

@test "frequencies, exceedances and the omnibus risk agree with NumPy and with closed forms" {
    "$PYTHON" -m check_evidence
}

@test "the model that made the data wins" {
    simulate bandit --runs 15 --trials 300 --alpha-pos 0.5 --alpha-neg 0.05 --beta 3 | both |
        evidence | plot-export >biased.csv
    [ "$(column model <biased.csv | xargs)" = 'one-rate two-rate' ]
    near "$(column protected_exceedance <biased.csv | tail -n 1)" 1 0.05
    simulate bandit --runs 15 --trials 300 --alpha-pos 0.2 --alpha-neg 0.2 --beta 3 | both |
        evidence | plot-export >even.csv
    [ "$(column difference <even.csv | head -n 1)" = 0 ]
}

@test "models of one name are told apart by their tables, and --fits picks tables" {
    simulate bandit --runs 3 --trials 60 | qlearn --by run --q0 0.5 --prefix half_ | both >fits.peck
    [ "$(evidence -i fits.peck | plot-export | column model | paste -sd,)" = \
        'two-rate (half_fits),one-rate,two-rate (fits)' ]
    [ "$(evidence -i fits.peck --fits one_fits,fits | plot-export | column model | xargs)" = \
        'one-rate two-rate' ]
    refuses 1 "no other table 'fitz'" 'evidence -i fits.peck --fits fits,fitz'
}

@test "stages are not taken for subjects" {
    simulate bandit --runs 3 --trials 300 | both --stages 2 --resamples 0 >fits.peck
    refuses 1 'run=1 has several fits of one-rate' 'evidence -i fits.peck'
    [ "$(evidence -i fits.peck --by stage | plot-export | column subjects | xargs)" = '3 3 3 3' ]
}

@test "--by takes its columns out of those that name a subject" {
    simulate bandit --runs 5 --trials 60 | derive 'lab = run > 2' | both --by lab >fits.peck
    [ "$(evidence -i fits.peck --by lab | plot-export | column subjects | xargs)" = '2 2 3 3' ]
}

@test "fits that cannot be compared are refused or left out" {
    printf '%s\n' rat,n,nll,model,log_evidence a,9,1,x,-5 a,9,1,y,-6 b,9,1,x, b,9,1,y,-1 >fits.csv
    acquire fits.csv | evidence 2>said | plot-export >out.csv
    grep -q '1 of 2 subjects' said
    [ "$(column log_evidence <out.csv | xargs)" = '-5 -6' ]
    refuses 1 'rat=a has 9 trials in one fit and 8' 'sed s/a,9,1,y/a,8,1,y/ fits.csv | acquire - | evidence'
    refuses 1 'no subject has' 'grep -v ^a fits.csv | acquire - | evidence'
    refuses 1 'has 1; give each' 'grep -v ,y, fits.csv | acquire - | evidence'
    refuses 1 'no table of fits' 'simulate bandit | evidence'
}
