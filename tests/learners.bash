# shellcheck shell=bash
# Shared by the tests of hetlearn and kalman.

check() {
    "$PYTHON" -m check_learners "$1"
}

# close_to ACTUAL EXPECTED [PERCENT]: within 3%, unless told otherwise.
close_to() {
    near "$1" "$2" "$(awk -v x="$2" -v percent="${3:-3}" 'BEGIN { print x * percent / 100 }')"
}

# mean_error WORLD RUNS TRIALS LEARNER...: the mean squared error of the trials that TRIALS picks.
mean_error() {
    simulate drift --world "$1" --runs "$2" | "${@:4}" --by run --truth state |
        summarize --y squared_error --where "$3" --drop-input | plot-export |
        column squared_error_mean
}

# stays_flat LEARNER...: ten million trials all get an estimate, in no more memory than a million.
stays_flat() {
    local trials
    local -x ASAN_OPTIONS=${ASAN_OPTIONS:-}:quarantine_size_mb=0
    for trials in 1000000 10000000; do
        simulate drift --trials "$trials" |
            /usr/bin/time -f %M -o "peak$trials" "$@" --keep estimate |
            summarize --y estimate --drop-input | plot-export >summary.csv
        [ "$(column estimate_n <summary.csv)" -eq "$trials" ]
    done
    near "$(cat peak10000000)" "$(cat peak1000000)" 2000
}
