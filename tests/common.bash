# shellcheck shell=bash
# Loaded by every Bats file. Each test runs in an empty folder, with the built programs on PATH.

bats_require_minimum_version 1.5.0

PECK_ROOT=$(realpath "$BATS_TEST_DIRNAME/..")
export PECK_ROOT
export PECK_BUILD=${PECK_BUILD:-$PECK_ROOT/build}
export PYTHON=${PYTHON:-/usr/bin/python3}
export PATH=$PECK_BUILD/bin:$PATH
export PYTHONPATH=$PECK_ROOT/tests/python
export PYTHONDONTWRITEBYTECODE=1
export XDG_CACHE_HOME=$BATS_RUN_TMPDIR/cache
export BATS_TEST_TIMEOUT=300
[ -z "${PECK_SANITIZED:-}" ] || BATS_TEST_TIMEOUT=1500
# The makefiles under test must not take the options of the make that runs the tests.
unset MAKEFLAGS MFLAGS MAKELEVEL

setup() {
    set -o pipefail
    cd "$BATS_TEST_TMPDIR" || return
}

# Skips a test that needs the public data sets.
need_data() {
    [ -d "${PECK_DATA:-}" ] || skip "PECK_DATA does not name the public data"
}

# What a socket says when its other end takes 5 s to start, as it may on a busy machine.
export SLOW_START=': waiting for a (sender at|reader of) '

# refuses STATUS PATTERN PIPELINE: the last stage exits with STATUS, and the whole pipeline prints
# one line on stderr, which matches the extended regular expression.
refuses() {
    local exited=0 said=$BATS_TEST_TMPDIR/.stderr
    bash -c "$3" >/dev/null 2>"$said" || exited=$?
    sed -i -E "/$SLOW_START/d" "$said"
    if [ "$exited" -ne "$1" ] || [ "$(wc -l <"$said")" -ne 1 ] || ! grep -Eq -- "$2" "$said"; then
        echo "$3: exit $exited: $(cat "$said")"
        return 1
    fi
}

# column NAME: prints that column of the unquoted CSV on stdin, without its header.
column() {
    awk -F, -v name="$1" '
        NR == 1 { for (i = 1; i <= NF; i++) if ($i == name) found = i; if (!found) exit 1; next }
        { print $found }'
}

# near ACTUAL EXPECTED TOLERANCE: the two numbers differ by no more than the tolerance.
near() {
    echo "$1 should be $2 within $3"
    awk -v a="$1" -v b="$2" -v d="$3" 'BEGIN { exit !(a ~ /[0-9]/ && a - b <= d && b - a <= d) }'
}
