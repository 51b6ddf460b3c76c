#!/usr/bin/env bats

load common

check() {
    "$PYTHON" "$PECK_ROOT/tests/python/check_axes.py" "$@"
}

@test "a table with axes reads as its long table" {
    check expansion
}

@test "sessions are joined with their axes, or as rows where those differ" {
    check concat
}

@test "joined sessions give a trial one number in every table" {
    check renumbering
}

@test "--where shortens the axes, and keeps the rows that it would of the long table" {
    check where
}

@test "derive keeps the axes, and gives what it would of the long table" {
    check derive
}

@test "logarithms of measures are NumPy's, and overflows are missing" {
    check logarithms
}

@test "a join holds blocks in a file until its partner comes, and may go by axes" {
    check join
}

@test "summarize on blocks agrees with the long table and with NumPy" {
    check summarize
}

@test "a block too large for a frame goes as rows, and too many cells are refused" {
    check oversized
}

@test "large blocks pass through pipes whole, and their means are NumPy's" {
    check large
}
