#!/bin/bash
# Fits a fixed rate, a Kalman filter and Hetlearn to each subject's own predictions. Prints each
# learner's BIC summed over subjects, how many subjects each fits best, and the winner of the sum.
# usage: acquire TABLE | compare_learners.sh SUBJECT_COLUMN --reward COL --fit COL [--reset COLS]
set -euo pipefail

subject=$1
shift

# One sublearner is the delta rule. Each prefix keeps a learner's columns and table apart.
hetlearn --by "$subject" "$@" --rates 0.5 --prefix fixed_ |
    kalman --by "$subject" "$@" --prefix kalman_ |
    hetlearn --by "$subject" "$@" |
    derive -t fits --by "$subject" --join fixed_fits 'fixed = fixed_fits.bic' |
    derive -t fits --by "$subject" --join kalman_fits 'kalman = kalman_fits.bic' 'hetlearn = bic' \
        'least = min(fixed, kalman, hetlearn)' \
        'fixed_best = fixed == least' 'kalman_best = kalman == least' \
        'hetlearn_best = hetlearn == least' |
    summarize -t fits --where 'not missing(least)' --stats sum \
        --y fixed,kalman,hetlearn,fixed_best,kalman_best,hetlearn_best |
    derive -t summary 'least = min(fixed_sum, kalman_sum, hetlearn_sum)' \
        "winner = if(fixed_sum == least, 'fixed', if(kalman_sum == least, 'kalman', 'hetlearn'))" \
        --rename fixed_bic=fixed_sum,kalman_bic=kalman_sum,hetlearn_bic=hetlearn_sum \
        --rename fixed_best=fixed_best_sum,kalman_best=kalman_best_sum \
        --rename hetlearn_best=hetlearn_best_sum --drop least |
    plot-export
