#!/usr/bin/env bats

load common

check() {
    "$PYTHON" -m check_filters "$@"
}

@test "finds flat, clipped and broken channels, with NumPy's statistics" {
    check findings
}

@test "does not depend on block size" {
    check blocks quality 1000
}

@test "--keep-signal passes the signal on" {
    simulate bandit --lfp --trials 2 --channels 3 --rate 1000 -o day.peck
    cmp <(plot-export -i day.peck) <(quality --keep-signal -i day.peck | plot-export -s signal)
}
