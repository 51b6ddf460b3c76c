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
    simulate bandit --runs 8 --trials 200 --alpha-pos 0.5 --alpha-neg 0.1 --beta 3 \
        --pay-plus 0.6 --pay-minus 0.4 | plot-export -o 'my birds.csv'
    bias_check TRIALS="'my birds.csv'" BY=run
    [ "$(column bias_low <bias-check/summary.csv | awk '$1 > 0' | wc -l)" -eq 8 ]
    [ "$(column p <bias-check/summary.csv | awk '$1 > 0 && $1 < 0.05' | wc -l)" -eq 8 ]
    [ "$(wc -l <bias-check/subjects.csv)" -eq 65 ]
    grep -q 'Does the bias survive' bias-check/report.html
    acquire 'my birds.csv' | qlearn --by run --with stickiness --prior cohort -o fits.peck
    near "$(cell stickiness bias)" \
        "$(plot-export -i fits.peck -t cohort --where "parameter == 'bias'" | column centre)" 1e-9
    [ "$(cell stickiness optimists)" -eq "$(plot-export -i fits.peck --where 'bias > 0' | sed 1d | wc -l)" ]
}

@test "unbiased learners near the ceiling, whose own fits are all optimistic, show no bias" {
    simulate bandit --runs 20 --trials 200 --alpha-pos 0.3 --alpha-neg 0.3 --beta 10 -o birds.peck
    near "$(qlearn -i birds.peck --by run --arms S+,S- | summarize -t fits --y bias | plot-export |
        column bias_mean)" 0.35 0.15
    bias_check TRIALS=birds.peck BY=run VARIANTS=usual
    near "$(cell usual p)" 1 0.95
    near "$(cell usual bias)" 0 0.15
}

@test "a bias that comes from a wrong first value goes with the right one" {
    simulate bandit --runs 60 --trials 100 --alpha-pos 0.15 --alpha-neg 0.15 -o birds.peck
    bias_check TRIALS=birds.peck BY=run Q0=0.5 OTHER_Q0=0 QLEARN_FLAGS='--arms S+,S-' \
        VARIANTS='usual other_q0'
    cat bias-check/summary.csv
    [ "$(column evidence_gain <bias-check/summary.csv | awk '{ print ($1 > 0) }' | xargs)" = '1 0' ]
    [ "$(column p <bias-check/summary.csv | awk '{ print ($1 < 0.05) }' | xargs)" = '1 0' ]
}

@test "only a change of data or settings causes a refit" {
    export VARIANTS='usual other_q0'
    simulate bandit --runs 4 --trials 60 -o birds.peck
    bias_check TRIALS=birds.peck BY=run
    [ -z "$(bias_check TRIALS=birds.peck BY=run)" ]
    [ "$(bias_check TRIALS=birds.peck BY=run OTHER_Q0=1 | grep -c fitting)" -eq 2 ]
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
        QLEARN_FLAGS='--choice ACC --missed -1 --context pair --reset condition' VARIANTS=usual
    [ "$(column subjects <bias-check/summary.csv | xargs)" = 29 ]
}
