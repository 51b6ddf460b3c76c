#!/usr/bin/env bats
# pipelines/models.mk.

load common

models() {
    make -s -j2 -f "$PECK_ROOT/pipelines/models.mk" PECK_BIN="$PECK_BUILD/bin" CHECK_RUNS=10 \
        RECOVERY_RUNS=2 "$@"
}

# cell FILE START COLUMN: from the row that starts so.
cell() {
    sed -n "1p; /^$2,/p" "models/$1.csv" | column "$3"
}

@test "sticky learners: the right model wins, behaves like them, and is recovered" {
    { echo rat,a,b && seq 0 1999 | awk '{ print int($1 / 200) "," (int($1 / 40) % 2 ? "0.2,0.8" : "0.8,0.2") }'; } >task.csv
    printf '%s\n' model,alpha,beta,stickiness,alpha_spread,beta_spread,stickiness_spread \
        one-rate+stickiness,0.4,2.5,1.2,0.6,0.3,0.5 >population.csv
    simulate task task.csv --by rat --arms L,-R --odds a,b --draws population.csv |
        derive --rename lever=choice --keep rat,a,b,lever,reward | plot-export | tr -d "'" >rats.csv
    settings=(TRIALS=rats.csv BY=rat CHOICE=lever 'ARMS=L,-R' 'TASK=--odds a,b' CORRECT=best
        "PREPARE=\"best = if(a > b, 'L', '-R')\"" MODELS='one-rate one-rate+stickiness')
    models "${settings[@]}"
    near "$(cell evidence one-rate+stickiness protected_exceedance)" 1 0.1
    near "$(cell cohort one-rate+stickiness,stickiness centre)" 1.2 0.4
    [ "$(column parameter <models/cohort.csv | xargs)" = 'alpha beta alpha beta stickiness' ]
    near "$(cell model-recovery one-rate,one-rate share_won)" 1 0.25
    near "$(cell model-recovery one-rate+stickiness,one-rate share_won)" 0 0.25
    near "$(cell parameter-recovery one-rate+stickiness,stickiness correlation)" 1 0.3
    staying() {
        cell checks "$1,mean_stay_after_loss" mean | awk '{ sum += $1 } END { print sum / NR }'
    }
    near "$(staying Subjects)" "$(awk -F, 'rat == $1 && lost { n++; stay += $4 == lever }
        NR > 1 { rat = $1; lever = $4; lost = !$5 } END { print stay / n }' rats.csv)" 0.02
    near "$(staying one-rate+stickiness)" "$(staying Subjects)" 0.04
    run ! near "$(staying one-rate)" "$(staying Subjects)" 0.08
    [ -z "$(models "${settings[@]}")" ]
}

@test "a user's model of a reported number, with odd names, is refitted when its file changes" {
    # shellcheck disable=SC2016 # nothing here may be expanded
    odd='a'\''$(>made)`>made`;.model'
    cp "$PECK_ROOT/models/prediction.model" "$odd"
    simulate drift --runs 4 --trials 40 | hetlearn --by run |
        derive 'guess = prediction + sin(7 * trial)' --keep run,reward,guess |
        derive --rename 'prediction=guess,the person=run' | plot-export -o guesses.csv
    settings=(TRIALS=guesses.csv 'BY=the person' "MODELS=$odd" "MEASURES='error = abs(reward - prediction)'")
    models "${settings[@]}"
    grep -q mean_error models/checks.csv
    echo 'derived speed = 2 * alpha' >>"$odd"
    [[ $(models "${settings[@]}") == fitting* ]]
    grep -q ,speed, models/cohort.csv
    [ ! -e made ]
}
