#!/usr/bin/env bats

load common

check() {
    "$PYTHON" -m check_contrast "$1"
}

@test "t-tests, intervals and effect sizes are those of SciPy" {
    check t_tests
}

@test "the rank-sum test is that of SciPy, and exact with ties" {
    check rank_sum
}

@test "the signed-rank test is that of SciPy, and exact with ties and zeros" {
    check signed_rank
}

@test "a rank test comes with the Hodges-Lehmann interval, which agrees with it" {
    check rank_intervals
}

@test "Shapiro-Wilk is that of SciPy from 3 to 5000 values, and chooses the naive test" {
    check shapiro
}

@test "--unit pairs units that have both levels, and no others" {
    check units
}

@test "--interleaved is the shift test on the level" {
    check interleaved
}

@test "the Holm correction skips missing p, and the stars can follow it" {
    check holm
}

@test "trials alone give p_naive, and no p or stars" {
    simulate bandit | contrast --y true_rpe --between reward | plot-export >out.csv
    near "$(column p_naive <out.csv)" 0 1e-10
    [ -z "$(column p <out.csv)$(column stars <out.csv)$(column difference_low <out.csv)" ]
    [[ $(column status <out.csv) == p_needs_unit* ]]
}

@test "five animals cannot give a signed-rank test 0.05, and the status says so" {
    simulate bandit --runs 5 | contrast --y correct --mu 0.5 --unit run --test rank |
        plot-export >out.csv
    [ "$(column p <out.csv)" = 0.0625 ]
    [ "$(column status <out.csv)" = too_few_for_rank_test ]
}

@test "equal columns, constant differences and one-row groups are never significant by t" {
    simulate bandit | contrast --y reward --against reward --independent | plot-export >same.csv
    [ "$(column p <same.csv),$(column p_naive <same.csv)" = ,1 ]
    simulate bandit | contrast --y run --independent --test t | plot-export >flat.csv
    [ "$(column status <flat.csv)" = no_variation ]
    simulate bandit | contrast --y true_rpe --between choice --by trial --independent |
        plot-export >single.csv
    [ "$(column status <single.csv | uniq)" = too_few_values ]
}

@test "a level that never occurs gives a warning and no test" {
    simulate bandit --trials 100 |
        contrast --y reward --between session --levels 1,3 --independent 2>said | plot-export >out
    grep -q 'warning: column session never has the value 3' said
    [ "$(column n_a <out),$(column n_b <out),$(column p <out)" = 50,0, ]
}

@test "rows with no unit are counted in a warning" {
    simulate bandit --runs 3 --trials 10 | derive 'bird = run when trial > 2' |
        contrast --y reward --unit bird 2>said >/dev/null
    grep 'warning: 6 rows have no bird' said
}

@test "levels are never guessed" {
    refuses 1 'row 101.*third value, 3.*--levels' \
        'simulate bandit | contrast --y reward --between session'
    refuses 1 'never has the value s-.*S-' \
        'simulate bandit | contrast --y reward --between choice --levels S+,s-'
    refuses 1 'fewer than two' 'simulate bandit | contrast --y reward --between run'
}

@test "options that contradict each other are refused" {
    local start='simulate bandit | contrast --y reward'
    refuses 2 'only one of' "$start --between choice --against correct"
    refuses 2 'only one of' "$start --between choice --interleaved --unit run"
    refuses 2 'need --between' "$start --interleaved"
    refuses 2 'two values' "$start --between choice --levels S+"
    refuses 2 'as many as' "$start --against correct,trial"
}
