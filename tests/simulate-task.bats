#!/usr/bin/env bats
# simulate task.

load common

# schedule SUBJECTS TRIALS: two arms whose odds swap every 25 trials.
schedule() {
    echo rat,group,odds_a,odds_b
    awk -v n="$1" -v t="$2" 'BEGIN { for (s = 1; s <= n; s++) for (i = 0; i < t; i++)
        print s "," (s % 2 ? "x" : "y") "," (int(i / 25) % 2 ? "0.1,0.9" : "0.9,0.1") }'
}

# mean EXPR [OPTION...]: over the main table of the stream on stdin, or that of -t.
mean() {
    derive "${@:2}" "it = $1" | summarize "${@:2}" --y it --stats mean | plot-export | column it_mean
}

play() {
    simulate task task.csv --by rat --arms a,b --odds odds_a,odds_b "$@"
}

@test "arms pay by their odds, and qlearn finds the player's values and parameters" {
    schedule 1 20000 >task.csv
    truth=alpha_pos=0.4,alpha_neg=0.15,beta=2,stickiness=0.7
    play --fix $truth --payoffs -1,2 -o played.peck
    near "$(mean "reward when if(choice == 'a', odds_a, odds_b) > 0.5" <played.peck)" 1.7 0.03
    near "$(mean "reward when if(choice == 'a', odds_a, odds_b) < 0.5" <played.peck)" -0.7 0.05
    [ "$(qlearn -i played.peck --fix $truth | mean 'abs(q_a - true_q_a) + abs(rpe - true_rpe)')" = 0 ]
    qlearn -i played.peck --with stickiness | plot-export >fits.csv
    near "$(column alpha_pos <fits.csv)" 0.4 0.04
    near "$(column alpha_neg <fits.csv)" 0.15 0.02
    near "$(column stickiness <fits.csv)" 0.7 0.1
}

@test "outcomes are taken as given, for the chosen arm and for those that are shown" {
    { echo left,right,other && seq 50 | awk '{ print $1 "," (-$1) "," ($1 % 2 ? 0 : "") }'; } >task.csv
    simulate task task.csv --arms L,R --outcomes left,right --unchosen other \
        --fix alpha=0.1,beta=0.05 -o played.peck
    [ "$(mean "reward == if(choice == 'L', left, right)" <played.peck)" = 1 ]
    [ "$(mean "if(left % 2, other == -reward, missing(other))" <played.peck)" = 1 ]
    near "$(mean "choice == 'L'" <played.peck)" 0.7 0.25
}

@test "without odds, an arm pays what it paid at that time in that context" {
    { echo cue,choice,reward,forced && seq 0 799 | awk '{ cue = $1 % 2; arm = int($1 / 2) % 2
        print cue "," ($1 == 5 ? "none" : arm) "," 100 * ($1 >= 400) + 10 * cue + arm "," ($1 < 4) }'
    } >task.csv
    simulate task task.csv --context cue --missed none --forced forced --fix alpha=0.1,beta=0 \
        --runs 2 | derive --by replica 'trial = row()' -o played.peck
    [ "$(mean 'reward % 100 == 10 * cue + number(choice)' <played.peck)" = 1 ]
    [ "$(mean '(reward >= 100) == (trial > 400) when abs(trial - 400) > 45' <played.peck)" = 1 ]
    [ "$(plot-export -i played.peck --where 'trial <= 4 or trial == 6' | column choice | xargs)" = \
        '0 0 1 1 none 0 0 1 1 none' ]
    near "$(mean 'number(choice) == floor((trial - 1) / 2) % 2' <played.peck)" 0.5 0.05
}

@test "with --correct, fast reversals pay as they did" {
    schedule 1 300 | sed 's/0\.1/0/; s/0\.9/1/' >task.csv
    play --fix alpha=0.5,beta=3 | derive "best = if(odds_a, 'a', 'b')" --keep best,choice,reward |
        plot-export -o real.csv
    agreement() {
        simulate task real.csv --fix alpha=0,beta=0 "$@" | mean 'reward == (choice == best)'
    }
    [ "$(agreement --correct best)" = 1 ]
    near "$(agreement --correct a)" 0.8 0.19
    refuses 1 "no column 'bets'" 'simulate task real.csv --correct bets'
}

@test "fits bring their model, extras and first value, here and in the pigeon task" {
    schedule 3 80 >task.csv
    play --fix alpha=0.3,beta=3 | plot-export --columns rat,choice,reward -o real.csv
    acquire real.csv | qlearn --by rat --model one-rate --with stickiness,forgetting --q0 0.5 |
        plot-export >fits.csv
    { head -n 1 fits.csv && tail -n 2 fits.csv | tac; } >some.csv
    play --fits some.csv 2>said -o played.peck
    grep -q '1 of 3 subjects have no fit' said
    for name in alpha stickiness decay q0; do
        diff <(plot-export -i played.peck -t truth | column true_$name) \
            <(column $name <fits.csv | tail -n 2)
    done
    printf '%s\n' model,alpha_pos,alpha_neg,beta,stickiness,decay,q0 \
        two-rate+stickiness+forgetting,0,0,0,2,0.5,0.8 >habit.csv
    simulate bandit --fits habit.csv --trials 5000 -o bird.peck
    near "$(mean 'choice == previous(choice)' <bird.peck)" 0.881 0.015
    near "$(mean '[true_q_S+] + [true_q_S-] when trial == 2' <bird.peck)" 1.2 1e-12
    sed -i s/two-rate/mine/ habit.csv
    refuses 1 "'mine' is not one of peck's models" 'simulate bandit --fits habit.csv'
}

@test "draws give new subjects their centre, spread and effects" {
    schedule 2000 1 >task.csv
    columns=alpha_pos,alpha_neg,beta,logit_mean_spread,logit_difference_spread,beta_spread
    printf '%s\n' "$columns,bias:group=y,beta:rat,beta:rat:origin" \
        0.5,0.5,2,0.8,0.1,0.3,1.5,0.001,1000 >draws.csv
    play --draws draws.csv | derive -t truth 'pos = log(true_alpha_pos / (1 - true_alpha_pos))' \
        'neg = log(true_alpha_neg / (1 - true_alpha_neg))' \
        'gain = log(true_beta / 2) - 0.001 * (rat - 1000)' -o truth.peck
    near "$(mean 'pos - neg when rat % 2' -t truth <truth.peck)" 0 0.01
    near "$(mean 'pos - neg when not rat % 2' -t truth <truth.peck)" 1.5 0.01
    near "$(mean '((pos + neg) / 2) ^ 2' -t truth <truth.peck)" 0.64 0.06
    near "$(mean 'gain ^ 2' -t truth <truth.peck)" 0.09 0.01
}

@test "what qlearn draws can be played, and a run does not depend on how many there are" {
    schedule 4 50 >task.csv
    play --fix alpha=0.3,beta=3 | qlearn --by rat --prior cohort --effects beta=group,bias=rat \
        --q0 1.5 --fix stickiness=0.25 | plot-export -t draws -o draws.csv
    play --draws draws.csv | plot-export -t truth >truth.csv
    [ "$(column true_q0 <truth.csv | uniq) $(column true_stickiness <truth.csv | uniq)" = '1.5 0.25' ]
    diff <(play --draws draws.csv | plot-export) \
        <(play --draws draws.csv --runs 3 | plot-export --where 'replica == 1')
    [ "$(play --runs 3 | plot-export -t truth | column true_beta | sort -u | wc -l)" -eq 12 ]
}

@test "--set carries a first choice to its state, and keeps other columns true" {
    { echo common,choice,state,choice2,reward && seq 0 399 |
        awk '{ print ($1 % 10 < 7) "," $1 % 2 "," int($1 / 2) % 2 "," int($1 / 4) % 2 ",0" }'; } >task.csv
    two_step='simulate task task.csv --model two-step --fix alpha=0.5,lambda=0.5,w=1,beta=8,beta2=8'
    refuses 2 'say with --set' "$two_step"
    $two_step --set 'state = if(common, choice, 1 - choice)' --set 'chance = state * choice2' \
        --odds chance -o played.peck
    [ "$(mean '(state == choice) == common and reward == state * choice2' <played.peck)" = 1 ]
    near "$(mean choice <played.peck)" 0.9 0.1
    refuses 2 'only its own trial' "$two_step --set 'state = previous(choice)'"
}

@test "mistakes are refused" {
    schedule 2 5 >task.csv
    task='simulate task task.csv --by rat'
    refuses 2 'need --arms' "$task --odds odds_a,odds_b"
    refuses 1 '2 is not a probability' "$task --arms a,b --odds rat,0.5"
    refuses 2 'one for each arm' "$task --arms a,b,c --odds 0.1,0.5"
    refuses 2 'not both' "$task --arms a,b --odds 1 --outcomes 1"
    refuses 2 'not both' "$task --fits task.csv --draws task.csv"
    refuses 1 'task.csv: .*alpha_pos' "$task --arms a,b --odds 1 --fits task.csv"
    refuses 1 'rat.*--by' 'simulate task task.csv --arms a,b --odds 1'
}
