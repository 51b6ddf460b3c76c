#!/usr/bin/env bats
# The limits that peck(7) and peck-frames(5) state. Input at a limit is taken, and input past it is
# refused in one line, both under a cap on memory and processor time.

load common

# capped MEGABYTES PIPELINE: the pipeline under its caps, for bash. A sanitizer reserves terabytes
# of addresses, so with one there is only the cap on time.
capped() {
    [ -n "${PECK_SANITIZED:-}" ] && echo -n "ulimit -t 100; " || echo -n "ulimit -t 10 -v ${1}000; "
    echo "set -o pipefail; export PECK_THREADS=1; $2"
}

# limit KIND SIZE MEGABYTES PATTERN: of the streams of oversized.py, that size is the last to pass.
limit() {
    "$PYTHON" -m oversized "$1" "$2" >at.peck
    "$PYTHON" -m oversized "$1" $(($2 + 1)) >past.peck
    bash -c "$(capped "$3" 'cat at.peck | frames --check')"
    refuses 1 "$4" "$(capped "$3" 'frames --check past.peck')"
}

@test "a frame has at most 64 MiB" {
    limit frame $((64 << 20)) 250 'limit of 64 MiB'
}

@test "a frame has at most 2097152 values" {
    # The frame's six keys and their values count too.
    limit values $(((1 << 21) - 12)) 150 'limit of 2097152 values'
}

@test "a frame nests at most 32 deep" {
    limit depth 32 50 'deeper than the limit of 32'
}

@test "a small frame that promises much allocates nothing" {
    for promise in array:4294967295 map:4294967295 binary:4294967295 text:4294967295 \
        arrays:2000000; do
        "$PYTHON" -m oversized "${promise%:*}" "${promise#*:}" >promise.peck
        refuses 1 'over the limit' "$(capped 30 'frames --check promise.peck')"
    done
    for promise in array:2000000 map:1000000 binary:60000000; do
        "$PYTHON" -m oversized "${promise%:*}" "${promise#*:}" >promise.peck
        refuses 1 truncated "$(capped 30 'frames --check promise.peck')"
    done
}

@test "a stream has at most 1024 signals and tables" {
    limit streams 1024 50 'limit of 1024 streams'
}

@test "a batch has at most 1048576 cells" {
    limit batch $((1 << 20)) 50 'limit of 1048576'
}

@test "a signal has at most 16384 channels" {
    limit channels 16384 50 'channels.*limit of 16384'
    refuses 2 16384 "$(capped 50 'acquire --raw int16 --rate 1 --channel-count 16385 at.peck')"
    head -c 32768 /dev/zero >wide.raw
    bash -c "$(capped 100 'acquire --raw int16 --rate 1 --channel-count 16384 wide.raw | frames')" |
        grep ' 16384 channels'
}

@test "a table has at most 16384 columns" {
    limit columns 16384 50 'columns.*limit of 16384'
    for count in 16384 16385; do
        { seq -s, -f c%g "$count" && seq -s, "$count"; } >"$count.csv"
    done
    bash -c "$(capped 100 'acquire 16384.csv | plot-export')" | cmp - 16384.csv
    refuses 1 '16384 ' "$(capped 100 'acquire 16385.csv')"
    refuses 1 '16384 columns' "$(capped 100 'derive -i at.peck more=1')"
}

@test "a field has at most 1 MiB, and one that never ends is refused" {
    printf 'name,n\n%s,1\n' "$(head -c $((1 << 20)) /dev/zero | tr '\0' x)" >at.csv
    sed 's/^x/xx/' at.csv >past.csv
    bash -c "$(capped 100 'acquire at.csv | plot-export')" | cmp - at.csv
    refuses 1 '1 MiB' "$(capped 100 'acquire past.csv')"
    for start in 'name,n\n1,' 'name,n\n1,"' '' '{"name": "'; do
        refuses 1 MiB "$(capped 150 "acquire <(printf '$start'; tr '\\0' x </dev/zero 2>&-)")"
    done
}

@test "rows make at most 4194304 groups" {
    many='simulate drift --runs 5000 --trials 1000'
    for program in 'summarize --y reward' hetlearn 'derive n=row\(\)'; do
        refuses 1 'limit of 4194304 groups' "$(capped 1500 "$many | $program --by run,trial")"
    done
}

@test "a filter that would hold over 4 GB is refused before it allocates" {
    simulate bandit --lfp --trials 1 --rate 30000 --channels 4 -o fast.peck
    refuses 1 '4 GB' "$(capped 100 'bandpass --low 0.001 --zero-phase -i fast.peck')"
    refuses 1 '4 GB' "$(capped 100 'bandpower --at outcome_time --window 0,1e5 -i fast.peck')"
    refuses 1 '4 GB' "$(capped 100 'bandpower --every 1 --band slow=1e-5,2e-5 -i fast.peck')"
    refuses 1 'two steps' "$(capped 100 'downsample 1e-6 -i fast.peck')"
}

@test "a recording that promises gigabytes gives what it holds" {
    "$PYTHON" - <<'END'
import recordings
recordings.nsx("a.ns2", [(0, recordings.noise(5, 2))], promised=2**32 - 1)
recordings.edf("a.edf", [("C3", range(5))], 1, promised=99999999)
END
    for file in a.ns2 a.edf; do
        bash -c "$(capped 50 "acquire $file | frames")" | grep ' 5 samples'
    done
}
