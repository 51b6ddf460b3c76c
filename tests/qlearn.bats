#!/usr/bin/env bats

load common

check() {
    "$PYTHON" -m check_qlearn "$1"
}

check_public() {
    need_data
    "$PYTHON" -m check_qlearn_public "$1"
}

# table ROW...: writes t.peck, with these lines of CSV as its trials.
table() {
    printf '%s\n' "$@" >t.csv
    acquire t.csv -o t.peck
}

@test "values and likelihood follow the equations, worked by hand" {
    table choice,reward a,1 a,0 ,1 b,1
    qlearn -i t.peck --fix alpha_pos=0.5,alpha_neg=0.25,beta=2 -o out.peck
    [ "$(plot-export -i out.peck -t trials | column q_a | xargs)" = "0 0.5 0.375 0.375" ]
    [ "$(plot-export -i out.peck -t trials | column rpe | paste -sd,)" = "1,-0.5,,1" ]
    # log 2 + log(1 + exp(-1)) + log(1 + exp(0.75))
    near "$(plot-export -i out.peck | column nll)" 2.1432798741930680 1e-12
}

@test "every variant has the likelihood and values of a plain implementation" {
    check likelihood
    check one_other_column
}

@test "a beta of a million does not overflow" {
    check steep
}

@test "nlpp, aic, bic, chance and accuracy follow their definitions" {
    check scores
}

@test "no point of a dense grid beats the fit, with or without priors" {
    check global_optimum
}

@test "SciPy cannot improve a fit with every extra" {
    check rich_optimum
}

@test "priors of the user's choice give SciPy's optimum" {
    check own_priors
}

@test "the unit of reward changes only the units of beta and q0" {
    check reward_scale
}

@test "the evidence is within 0.05 of the integral over the priors" {
    check evidence
}

@test "each held-out block is scored under a fit to the others" {
    check held_out
}

@test "intervals hold the truth about 95% of the time" {
    check coverage
}

@test "stages are placed, started, scored and traced as the manual says" {
    check stages
}

@test "a running fit uses only earlier trials, however the rows are batched" {
    check running
    check running_carry
}

@test "a running fit answers before the next trial arrives" {
    check prompt
}

@test "an arm's values as a Hetlearn chooser are those of hetlearn" {
    simulate bandit --trials 200 | qlearn --model hetlearn --fix tau=0.1,beta=3 |
        hetlearn --by choice --prefix h_ | derive 'gap = abs(h_prediction - q_chosen)' |
        summarize --y gap,q_chosen --stats max | plot-export >gap.csv
    near "$(column gap_max <gap.csv)" 0 1e-12
    near "$(column q_chosen_max <gap.csv)" 1 0.1
}

@test "results do not depend on the number of threads" {
    simulate bandit --runs 20 --trials 150 --draw two-rate -o t.peck
    for options in '--prior cohort' '--stages 3 --window 80 --resamples 19'; do
        # shellcheck disable=SC2086
        cmp <(PECK_THREADS=1 qlearn -i t.peck --by run --arms S+,S- $options) \
            <(PECK_THREADS=5 qlearn -i t.peck --by run --arms S+,S- $options)
    done
}

@test "two models share a pipe under a prefix" {
    simulate bandit --alpha-pos 0.4 --alpha-neg 0.05 | qlearn -o two.peck
    refuses 1 'already has a column.*--prefix' 'qlearn -i two.peck --model one-rate'
    qlearn -i two.peck --model one-rate --prefix one_ -o both.peck
    [ "$(plot-export -i both.peck | column bias)" = 0 ]
    near "$(plot-export -i both.peck -t fits | column bias)" 0.35 0.2
    [ "$(plot-export -i both.peck -t trials | column one_q_S+ | wc -l)" -eq 1000 ]
}

@test "a group too small to fit is flagged, and the rest go on" {
    simulate bandit --runs 2 --trials 300 -o t.peck
    for options in '' '--stages 2'; do
        # shellcheck disable=SC2086
        qlearn -i t.peck --by run --where 'run == 2 or trial < 5' $options -o out.peck 2>said
        grep -q '1 of 2 groups' said
        plot-export -i out.peck >fits.csv
        [ "$(column flags <fits.csv | head -1)" = too_few_trials ]
        [ "$(column beta <fits.csv | head -1)" = '' ]
        near "$(column beta <fits.csv | tail -1)" 5 3
        [ "$(plot-export -i out.peck -t trials | column qlearn_status | grep -c too_few)" -eq 4 ]
    done
}

@test "an optimum on a bound, and a rate that nothing tests, are flagged" {
    # Always paid, so no prediction error is negative; and always staying, so beta cannot be too big.
    table choice,reward a,1 a,1 a,1 a,1 a,1 a,1 a,1 a,1 a,1 a,1
    qlearn -i t.peck --arms a,b --prior none --beta-max 3 | plot-export >fits.csv
    [ "$(column alpha_pos <fits.csv) $(column beta <fits.csv)" = "1 3" ]
    column flags <fits.csv | grep 'alpha_pos_at_bound.*alpha_neg_undetermined.*beta_at_bound'
    column flags <fits.csv | grep 'bias_undetermined$'
    [ "$(simulate bandit --trials 5000 | qlearn | plot-export | column flags)" = '' ]
}

@test "a table without rows, or without a reward, gives plain results" {
    table choice,reward a,0 b,0 a,0 a,0 b,0 a,0 a,0 b,0 a,0
    near "$(qlearn -i t.peck | plot-export | column nll)" 6.238324625039508 1e-12
    [ "$(qlearn -i t.peck --arms a,b --where 0 | plot-export | wc -l)" -eq 1 ]
}

@test "a parameter is undetermined just when its interval is past the manual's width" {
    check undetermined
}

@test "several subjects are not taken for one" {
    for name in subject subjID Participant animal_id element; do
        table "$name,day,choice,reward" p,1,a,1 p,2,b,0 ,2,b,0 q,2,a,1
        refuses 1 "row 4 starts another $name; give --by $name" 'qlearn -i t.peck'
    done
    refuses 1 'row 4 starts another element' 'qlearn -i t.peck --reset day'
    refuses 1 'row 4 starts another element; add to --by' 'qlearn -i t.peck --by day'
    fixed='--fix alpha=0.5,beta=1'
    for options in '--by element' '--reset element' '--context element' '--where day==1 --arms a,b'; do
        # shellcheck disable=SC2086
        qlearn -i t.peck $fixed $options -o out.peck
    done
    table subject,subjective,bird,choice,reward 1,1,1,a,1 1,2,2,b,0
    # shellcheck disable=SC2086
    qlearn -i t.peck $fixed -o out.peck
}

@test "an id that lasts is a subject, and one that changes with the trial is not" {
    for learner in 'qlearn --fix alpha=0.5,beta=1' hetlearn 'kalman --volatility 1 --stochasticity 1'; do
        table ID,choice,reward p,{a,b},{0,1,0,1,1} q,a,1
        refuses 1 'row 11 starts another ID; give --by ID' "$learner -i t.peck"
        $learner -i t.peck --by ID -o out.peck
        table id,choice,reward {1..20},{a,b},1
        $learner -i t.peck -o out.peck
        table subject,choice,reward p,a,1 p,b,0 p,b,0 q,a,1
        refuses 1 'row 4 starts another subject' "$learner -i t.peck"
    done
}

@test "a column that marks first trials is refused as --reset, and the remedy works" {
    for learner in 'qlearn --fix alpha=0.5,beta=1' hetlearn; do
        for marks in '1 0' 'TRUE FALSE' 'start NA'; do
            read -r on off <<<"$marks"
            table new,choice,reward "$on,a,1" "$off",{a,b},1 "$on,a,1" "$off",{a,b},1
            refuses 1 'new marks single rows.*row 5.*cumsum' "$learner -i t.peck --reset new"
        done
        table new,choice,reward {1,0,0,1,0,0},a,1 0,b,1
        derive -i t.peck 'block = cumsum(new)' | $learner --reset block -o out.peck
        table drug,choice,reward {1,1,0,0,1,0,1,0},a,1 0,b,1
        $learner -i t.peck --reset drug -o out.peck
    done
}

@test "rows that are out of order are refused, and a count that restarts is not" {
    fit='qlearn -i t.peck --arms a,b --fix alpha=0.5,beta=1 -o out.peck'
    numbered() {
        table trial,choice,reward "${@/%/,a,1}"
    }
    numbered 2 3 6 1 4 5
    refuses 1 "'trial' goes back in row 4.*derive --sort" "$fit"
    numbered {9..1} {9..1}
    refuses 1 'goes back in row 2' "$fit"
    numbered 1 2 3 4 5 1 2 3 2 3 4
    $fit
    numbered 1 1 2 3 2 3
    $fit
    numbered t3 t1 t2
    $fit
}

@test "rewards that have one value and blanks are refused, and the remedy works" {
    table choice,reward a,1 b, a,1 ,0
    refuses 1 "'reward' has only 1 and 1 blank.*coalesce" 'qlearn -i t.peck'
    derive -i t.peck --replace 'reward = coalesce(reward, 0)' | qlearn --fix alpha=0.5,beta=1 -o out.peck
    qlearn -i t.peck --where 'not missing(reward)' --arms a,b --fix alpha=0.5,beta=1 -o out.peck
}

@test "as trials arrive, an unknown choice is flagged and the next odds still come" {
    table choice,reward a,1 timeout,0 a,1
    qlearn -i t.peck --running --arms a,b --fix alpha=0.5,beta=2 | plot-export -t trials >out
    [ "$(column qlearn_status <out | xargs)" = 'ok unknown_choice ok' ]
    [ "$(column next_q_a <out | xargs)" = '0.5 0.5 0.75' ]
    near "$(column next_p_a <out | sed -n 2p)" 0.7310585786300049 1e-12
    qlearn -i t.peck --running --arms a,b --model win-stay --fix win_stay=0.9,lose_shift=0.5 |
        plot-export -t trials >out
    near "$(column next_p_b <out | tail -1)" 0.1 1e-12
}

@test "true and false are numbers, and 1.0 is the arm 1" {
    table choice,reward,told 1.0,TRUE,False 2,false,True
    qlearn -i t.peck --arms 1,2.0 --forced told --fix alpha=0.5,beta=1 | plot-export -t trials >out
    [ "$(column q_1 <out | xargs) $(column qlearn_status <out | xargs)" = "0 0.5 ok forced" ]
}

@test "arms are never guessed" {
    table choice,reward a,1 b,0 c,1
    refuses 1 'more than two labels \(a, b, c\), the third in row 3.*--arms' 'qlearn -i t.peck'
    refuses 1 "row 3: column 'choice' has 'c'.*--missed" 'qlearn -i t.peck --arms a,b'
    refuses 1 'fewer than two labels' 'qlearn -i t.peck --missed b,c'
    refuses 2 'given twice' 'qlearn -i t.peck --arms 1,1.0'
    refuses 2 'marks a missed trial' 'qlearn -i t.peck --arms a,b --missed b'
}

@test "bad data gets one line that says where" {
    table choice,reward,n a,1,1 b,won,1
    refuses 1 "row 2: column 'reward' has 'won'" 'qlearn -i t.peck'
    refuses 1 "^qlearn: --choice.*'key'.*choice, reward" 'qlearn -i t.peck --choice key'
    refuses 1 "--correct: 'c' is neither" 'qlearn -i t.peck --reward n --correct c'
    refuses 1 "two columns named n" 'qlearn -i t.peck --reward n --by n'
    refuses 2 'q0 is over a billion times' 'qlearn -i t.peck --reward n --q0 1e30'
    refuses 1 '--by run' 'simulate bandit --runs 2 | qlearn'
    refuses 1 'need 209 valid trials, but the table has 200' \
        'simulate bandit --trials 200 | qlearn --stages 10'
    refuses 1 'needs two or more subjects' 'simulate bandit | qlearn --prior cohort'
}

@test "bad usage is refused before any input is read" {
    while IFS='|' read -r options pattern; do
        refuses 2 "$pattern" "qlearn $options </dev/null"
    done <<'END'
--fix tau=0.1|no parameter 'tau', but has alpha_pos
--fix alpha=2|from 0 to 1
--fix beta|NAME=VALUE
--model one-rate --fix alpha_pos=0.1,alpha_neg=0.2|two values
--with memory|'memory' is not one of forgetting, lapse
--q0 high|neither a number nor fit
--prior weak|paper, none, cohort
--prior alpha=beta:0.5,2|shapes of 1 or more
--prior beta=beta:2,2|does not suit
--fix beta=2 --prior beta=flat|not fitted
--window 50|need --stages or --running
--stages 3 --window 5|too small
--running|needs --arms
--rates 0.1,0.2|needs --model hetlearn
END
}

@test "trepka2021: no fit is worse than the authors'" {
    check_public trepka
    check_public trepka_forgetting
}

@test "trepka2021: no fit is beaten by a model nested in it" {
    [ -z "${PECK_SANITIZED:-}" ] || skip "slow under the sanitizers"
    check_public trepka_nested
}

@test "trepka2021: the authors' parameters give their likelihoods" {
    check_public trepka_fixed
}

@test "piray2024: the model of predictions gives the authors' learning rates" {
    check_public piray
}

@test "the turi2017 example fits the file as it was saved" {
    check_public turi
}

@test "the zorowitz2023 example fits the file as it was saved" {
    check_public zorowitz
}

@test "the grackles example fits the file as it was saved" {
    check_public grackles
}
