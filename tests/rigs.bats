#!/usr/bin/env bats
# acquire with several rigs at once.

load common
load links

# record NAME START SECONDS: that much of a signal whose clock starts at START.
record() {
    "$PYTHON" - "$2" "$3" >"$1.peck" <<'END'
import sys, numpy as np, peck_stream
start, seconds = map(float, sys.argv[1:])
samples = np.random.default_rng(int(start)).normal(0, 50, (int(1000 * seconds), 2)).astype("f4")
writer = peck_stream.Writer().rows({"time": [start + 1.0, start + 1.5]})
sys.stdout.buffer.write(writer.stretch(samples, 1000.0, start).close())
END
}

# serve NAME [OPTION...]
serve() {
    start "$1" acquire --realtime "$1.peck" -o "ipc://$1" --spool "$1.spool" "${@:2}"
}

# rig NAME START SECONDS [OPTION...]
rig() {
    record "${@:1:3}"
    serve "$1" "${@:4}"
}

# has COUNT PATTERN FILE: so many frames of a stream that may be unfinished match.
has() {
    [ "$(frames --list "$3" 2>/dev/null | grep -Ec "$2")" -ge "$1" ]
}

# first_arrival NAME: when that rig began, by the calendar.
first_arrival() {
    "$PYTHON" - "$1.spool" <<'END'
import sys, peck_stream
frames = peck_stream.frames(open(sys.argv[1], "rb").read())
print(next(frame["time"] for frame in frames if frame["type"] == "arrival"))
END
}

power() {
    notch 50 --width 10 -s "$1.signal" | bandpower -s "$1.signal" -t "$1.trials" --at time --window 0,0.3 |
        plot-export
}

@test "rigs are kept apart, and give what their spools give" {
    rig a 0 3 --speed 4
    rig b 1000 5 --speed 4 --block 3
    acquire A=ipc://a B=ipc://b >both.peck
    ends a 0
    ends b 0
    for name in A B; do
        power "$name" <both.peck >live.csv
        [ "$(column gamma_power <live.csv | grep -c .)" -eq 2 ]
        acquire A=a.spool B=b.spool | power "$name" | cmp - live.csv
    done
    plot-export -i both.peck -s B.signal | cmp - <(plot-export -i b.peck -s signal)
    [ "$(plot-export -i both.peck -t B.clock_offsets | column status)" = not_real_time ]
}

@test "offset and drift come from the arrivals, and align applies them" {
    record a 100 6
    record b 5000 6
    serve a
    serve b --speed 1.002
    acquire A=ipc://a B=ipc://b >both.peck
    plot-export -i both.peck -t B.clock_offsets >offsets.csv
    near "$(column drift_ppm <offsets.csv)" -1996 300
    [ "$(plot-export -i both.peck -t A.clock_offsets | column offset)" = 0 ]
    aligned=$(align -i both.peck -t B.trials --offsets B.clock_offsets --times time | plot-export)
    [ "$(column time <<<"$aligned" | xargs)" = "5001 5001.5" ]
    near "$(column time_aligned <<<"$aligned" | head -n 1)" \
        "$(awk "BEGIN { print 101 + $(first_arrival b) - $(first_arrival a) }")" 0.5
}

@test "a rig that goes silent gets a gap, holds up no other, and loses nothing" {
    rig a 0 600
    rig b 0 600
    start lab acquire A=ipc://a B=ipc://b --silence 2 --peer-timeout 60
    eventually has 5 'B.signal' lab.out
    signal STOP b
    eventually has 1 'gap.*B.signal|B.signal.*gap' lab.out
    before=$(frames --list lab.out 2>/dev/null | grep -c 'B.signal' || true)
    eventually has $((before + 200)) 'A.signal' lab.out
    signal CONT b
    eventually has $((before + 100)) 'B.signal' lab.out
    signal INT a b
    eventually stopped lab
    # On a busy machine the silence lasts long enough for the socket to report it too.
    sed -i -E '/b (has sent nothing for 5 s|is sending again)$/d' lab.err
    ends lab 0 'B.signal has been silent for 2 s'
    plot-export -i lab.out -s B.signal | cmp - <(plot-export -i b.spool -s signal)
}

@test "a rig that is not there yet holds up no other" {
    rig a 0 600
    start lab acquire A=ipc://a B=ipc://b
    eventually has 5 'A.signal' lab.out
    rig b 0 1 --speed 10
    ends b 0
    signal INT a
    ends lab 0
    plot-export -i lab.out -s B.signal | cmp - <(plot-export -i b.peck -s signal)
}

@test "when a rig dies the others go on, and the stream ends with its error" {
    rig a 0 600
    rig b 0 600
    start lab acquire A=ipc://a B=ipc://b
    eventually has 5 'B.signal' lab.out
    crash b
    eventually grep -q 'ipc://b is truncated.*the other sources go on' lab.err
    eventually has $(($(frames --list lab.out 2>/dev/null | grep -c A.signal) + 50)) A.signal lab.out
    signal INT a
    ends a 0
    eventually stopped lab
    refuses 1 'ipc://b is truncated' 'frames --check lab.out'
    frames --recover lab.out 2>/dev/null | plot-export -s A.signal |
        cmp - <(plot-export -i a.spool -s signal)
}

@test "Ctrl-C on the reader closes its stream, and the rigs record on" {
    rig a 0 600
    rig b 0 600
    start lab acquire A=ipc://a B=ipc://b
    eventually has 5 'B.signal' lab.out
    signal INT lab
    eventually stopped lab
    frames --check lab.out
    running a
    running b
}

@test "finished recordings on sockets merge as their files do" {
    simulate bandit --lfp --trials 3 --channels 2 -o a.peck
    simulate bandit --lfp --trials 2 --channels 3 --seed 2 -o b.peck
    start a acquire a.peck -o ipc://a
    start b acquire b.peck -o ipc://b
    acquire A=ipc://a B=ipc://b >both.peck
    ends a 0
    ends b 0
    run ! grep -q '^live' <(frames both.peck)
    diff <(frames both.peck | grep -v '^  \$\|^stream' | sort) \
        <(acquire A=a.peck B=b.peck | frames | grep -v '^  \$\|^stream' | sort)
}
