#!/usr/bin/env bats
# qlearn --prior cohort.

load common

# cell PARAMETER COLUMN, of the table in cohort.csv
cell() {
    sed -n "1p; /^$1,/p" cohort.csv | column "$2"
}

@test "the posterior agrees with quadrature: strong and weak data, a funnel, and two modes" {
    "$PYTHON" -m check_cohort rates funnel modes
}

@test "effects of a group and of a covariate agree with the closed form" {
    "$PYTHON" -m check_cohort effects
}

@test "without information, the two-rate model's centres and spreads follow their priors" {
    "$PYTHON" -m check_cohort paired_rates
}

@test "the people of turi2017 get the posterior that CmdStan gives" {
    need_data
    cp "$PECK_ROOT/models/two-rate.model" independent.model
    acquire "$PECK_DATA/behaviour/turi2017/placebo_tdcs_learn.csv" |
        derive --where "condition == 'N'" |
        qlearn --by Participant --where 'row() <= 240' --choice ACC --missed -1 --context pair \
            --model independent.model --prior cohort | plot-export -t cohort >cohort.csv
    # Each tolerance is 0.3 posterior SDs.
    near "$(cell alpha_pos centre)" 0.095 0.008
    near "$(cell alpha_neg centre)" 0.059 0.008
    near "$(cell beta centre)" 3.37 0.15
    near "$(cell alpha_pos spread)" 1.29 0.08
    near "$(cell alpha_neg spread)" 1.88 0.12
    near "$(cell beta spread)" 0.53 0.04
}

@test "a difference between groups in the bias is found, and the trials follow the medians" {
    simulate bandit --runs 6 --trials 150 --alpha-pos 0.5 --alpha-neg 0.1 --beta 3 |
        derive "group='b'" -o b.peck
    simulate bandit --runs 6 --trials 150 --alpha-pos 0.1 --alpha-neg 0.5 --beta 3 --seed 2 |
        derive "group='a'" -o a.peck
    acquire b.peck a.peck | qlearn --by group,run --prior cohort --effects bias=group -o out.peck
    plot-export -i out.peck -t cohort >cohort.csv
    near "$(cell bias:group=b centre)" 3.5 1.5
    near "$(cell bias centre)" -0.35 0.2
    plot-export -i out.peck | sed -n 1,2p >first.csv
    fixed=$(for name in alpha_pos alpha_neg beta; do
        echo "$name=$(column $name <first.csv)"
    done | paste -sd,)
    qlearn -i b.peck --where 'run == 1' --fix "$fixed" -o alone.peck
    near "$(plot-export -i alone.peck | column nll)" "$(column nll <first.csv)" 1e-9
    diff <(plot-export -i alone.peck -t trials | column rpe) \
        <(plot-export -i out.peck -t trials | column rpe | sed -n 1,150p)
}

@test "the draws follow the seed, and not the number of threads" {
    [ -z "${PECK_SANITIZED:-}" ] || skip "a cohort large enough for threads is slow here"
    simulate bandit --runs 9 --trials 5600 --alpha-pos 0.3 --beta 2 -o t.peck
    draws() {
        qlearn -i "$1" --by run --model one-rate --fix beta=2 --prior cohort "${@:2}" |
            plot-export -t draws
    }
    cmp <(PECK_THREADS=1 draws t.peck) <(PECK_THREADS=2 draws t.peck)
    simulate bandit --runs 3 --trials 20 -o small.peck
    run ! cmp <(draws small.peck) <(draws small.peck --seed 2)
}

@test "a subject with few trials borrows from the rest, and one with none is flagged" {
    simulate bandit --runs 6 --trials 60 | derive --replace 'choice = choice when run > 1' |
        qlearn --by run --where 'run != 2 or trial < 3' --prior cohort 2>said | plot-export >fits.csv
    grep -q '1 of 6 groups' said
    [ "$(column flags <fits.csv | head -n 1)" = too_few_trials ]
    near "$(column alpha_pos <fits.csv | sed -n 2p)" 0.2 0.19
}

@test "chains that cannot mix give an error and no numbers" {
    [ -z "${PECK_SANITIZED:-}" ] || skip "it samples to the limit"
    printf '%s\n' 'parameter a ~ normal(0, 1)' 'parameter b ~ normal(0, 1)' \
        'y ~ normal(a * a + b * b, 0.000001)' >ring.model
    printf '%s\n' s,y 1,1 2,1.1 3,0.9 >y.csv
    refuses 1 'has not converged in [0-9]+ sweeps' \
        'acquire y.csv | qlearn --model ring.model --by s --prior cohort -o out.peck'
    [ ! -e out.peck ]
}

@test "mistakes are refused" {
    simulate bandit --runs 4 --trials 20 | derive 'age = 20 when run > 1' lab=1 \
        "sex = if(run == 1, 'f', if(run == 2, 'F', 'm'))" -o t.peck
    fit='qlearn -i t.peck --by run --prior cohort'
    refuses 2 'need --prior cohort' 'qlearn --effects beta=age <t.peck'
    refuses 2 "'gain' is not a fitted parameter.*alpha, bias" "$fit --effects gain=age"
    refuses 1 "run=1 has no value in column 'age'" "$fit --effects beta=age"
    refuses 1 "run=1 has both.*'trial'" "$fit --effects beta=trial"
    refuses 1 "'lab' is the same for every subject" "$fit --effects beta=lab"
    refuses 1 "both 'f' and 'F'" "$fit --effects beta=sex"
    refuses 2 'given twice' "$fit --effects beta=run,beta=run"
    refuses 2 'a parameter that is not fixed' "$fit --fix alpha=0.1,beta=2"
    printf '%s\n' 'parameter p ~ flat' 'reward ~ normal(p, 1)' >flat.model
    refuses 2 'prior of p has no finite mass' "$fit --model flat.model"
}
