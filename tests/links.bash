# shellcheck shell=bash
# For tests that run programs side by side. Whatever a test started is ended with it.

declare -gA started=()

# start NAME COMMAND...: runs it in the background, able to take Ctrl-C, with NAME.out and NAME.err.
# They are emptied before the fork, so that no test waits on what an earlier NAME left in them.
start() {
    { env --default-signal=INT "${@:2}" & } >"$1.out" 2>"$1.err" 3>&-
    started[$1]=$!
}

# signal SIGNAL NAME...
signal() {
    local name
    for name in "${@:2}"; do
        kill "-$1" "${started[$name]}"
    done
}

running() {
    kill -0 "${started[$1]}" 2>/dev/null
}

stopped() {
    ! running "$1"
}

# eventually COMMAND...: it succeeds within $patience seconds.
eventually() {
    local deadline=$((SECONDS + ${patience:-30}))
    until "$@"; do
        [ "$SECONDS" -lt "$deadline" ] || { echo "timed out: $*" && return 1; }
        sleep 0.05
    done
}

# ends NAME STATUS [PATTERN]: it exits so, having printed one line that matches, or else nothing.
ends() {
    local exited=0
    eventually stopped "$1" || { cat "$1.err" && return 1; }
    wait "${started[$1]}" || exited=$?
    unset "started[$1]"
    sed -i -E "/$SLOW_START/d" "$1.err"
    echo "$1 exit $exited: $(cat "$1.err")"
    [ "$exited" -eq "$2" ] && [ "$(wc -l <"$1.err")" -eq $(($# - 2)) ] &&
        { [ $# -eq 2 ] || grep -Eq -- "$3" "$1.err"; }
}

# crash NAME: kills it without warning.
crash() {
    signal KILL "$1"
    wait "${started[$1]}" 2>/dev/null || true
    unset "started[$1]"
}

end_started() {
    local name
    for name in "${!started[@]}"; do
        crash "$name" 2>/dev/null || true
    done
}

teardown() {
    end_started
}

# holds FILE BYTES: the file has at least that size.
holds() {
    [ "$(stat -c %s "$1" 2>/dev/null || echo 0)" -ge "$2" ]
}

# Prints a tcp endpoint on loopback that is free.
loopback() {
    "$PYTHON" -c 'import socket
probe = socket.create_server(("127.0.0.1", 0))
print("tcp://%s:%d" % probe.getsockname())'
}

# same_frames FILE FILE: the bytes are equal, but for the openings, which name the commands, and the
# checksums.
same_frames() {
    "$PYTHON" - "$@" <<'END'
import sys, msgpack
def after_opening(path):
    with open(path, "rb") as file:
        data = file.read()
    unpacker = msgpack.Unpacker(max_buffer_size=len(data))
    unpacker.feed(data)
    kept, start = [], 0
    for frame in unpacker:
        if frame["type"] not in ("open", "check"):
            kept.append(data[start:unpacker.tell()])
        start = unpacker.tell()
    return b"".join(kept)
first, second = map(after_opening, sys.argv[1:])
assert first and first == second, (len(first), len(second))
END
}
