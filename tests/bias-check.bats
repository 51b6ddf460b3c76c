#!/usr/bin/env bats

load common

bias_check() {
    make -s -j2 -f "$PECK_ROOT/pipelines/bias-check.mk" PECK_BIN="$PECK_BUILD/bin" "$@"
}

# cell VARIANT COLUMN
cell() {
    sed -n "1p; /^$1,/p" bias-check/summary.csv | column "$2"
}

@test "a real bias survives every variant" {
    simulate bandit --runs 30 --trials 300 --alpha-pos 0.5 --alpha-neg 0.1 --beta 3 \
        --pay-plus 0.6 --pay-minus 0.4 | plot-export -o 'my birds.csv'
    bias_check TRIALS="'my birds.csv'" BY=run
    [ "$(column bias_low <bias-check/summary.csv | awk '$1 > 0.1' | wc -l)" -eq 6 ]
    [ "$(wc -l <bias-check/subjects.csv)" -eq 181 ]
    grep -q 'Mean bias' bias-check/report.html
    acquire 'my birds.csv' | qlearn --by run --with stickiness | plot-export >fits.csv
    mean=$(column bias <fits.csv | awk '{ sum += $1 } END { print sum / NR }')
    near "$(cell stickiness bias)" "$mean" 1e-5
    [ "$(cell stickiness optimists)" -eq "$(column bias <fits.csv | awk '$1 > 0' | wc -l)" ]
}

@test "a bias that comes from a wrong first value goes with the right one" {
    simulate bandit --runs 60 --trials 100 --alpha-pos 0.15 --alpha-neg 0.15 -o birds.peck
    bias_check TRIALS=birds.peck BY=run Q0=0.5 OTHER_Q0=0 QLEARN_FLAGS='--arms S+,S-'
    cat bias-check/summary.csv
    [ "$(column evidence_gain <bias-check/summary.csv | awk 'NR <= 2 { print ($1 > 0) }' | xargs)" \
        = '1 0' ]
    [ "$(cell usual optimists)" -gt "$(cell 'other q0' optimists)" ]
}

@test "only a change of data or settings causes a refit" {
    simulate bandit --runs 4 --trials 60 -o birds.peck
    bias_check TRIALS=birds.peck BY=run
    [ -z "$(bias_check TRIALS=birds.peck BY=run)" ]
    [ "$(bias_check TRIALS=birds.peck BY=run OTHER_Q0=1 | grep -c fitting)" -eq 6 ]
    simulate bandit --runs 5 --trials 60 -o birds.peck
    bias_check TRIALS=birds.peck BY=run OTHER_Q0=1
    [ "$(cell usual subjects)" -eq 5 ]
}

@test "a failed fit leaves no result" {
    simulate bandit --runs 4 --trials 60 -o birds.peck
    run ! bias_check TRIALS=birds.peck BY=bird
    [[ $output == *bird* ]]
    [ "$(find bias-check -name '*.peck' -o -name '*.html')" = bias-check/work/trials.peck ]
}

@test "it runs on the people of turi2017" {
    need_data
    bias_check TRIALS="'$PECK_DATA/behaviour/turi2017/placebo_tdcs_learn.csv'" BY=Participant \
        QLEARN_FLAGS='--choice ACC --missed -1 --context pair --reset condition'
    [ "$(column subjects <bias-check/summary.csv | xargs)" = '29 29 29 29 29 29' ]
}
