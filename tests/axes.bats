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
