#!/usr/bin/env bats
# tests/streams/N holds streams in version N of the frame format, which every later release must
# read. They are never written again. Beside NAME.peck, NAME.STREAM.csv is what STREAM holds.

load common

saved=$PECK_ROOT/tests/streams

@test "each saved stream gives its export, directly and through acquire" {
    for expected in "$saved"/*/*.csv; do
        echo "$expected"
        name=${expected%.csv}
        choice=(-t "${name##*.}" --columns "$(head -n 1 "$expected")")
        [ "${choice[1]}" != signal ] || choice[0]=-s
        plot-export -i "${name%.*}.peck" "${choice[@]}" | diff - "$expected"
        acquire "${name%.*}.peck" | plot-export "${choice[@]}" | diff - "$expected"
    done
}

@test "version 1 keeps what no export shows: history, units, gaps, marks and errors" {
    frames "$saved/1/live.peck" >summary
    grep -F 'live stream' summary
    grep -F 'acquire --realtime --speed 100 day.ns2  # peck 0.1.0' summary
    grep -F 'auxiliary: lever' summary
    grep -F 'gap at 0.006000 s: pause' summary
    frames "$saved/1/cells.peck" | grep -F 'wait (s)'
    frames --list "$saved/1/recording.peck" | grep -E 'mark +events +0.003000 s on clock 2'
    refuses 1 "ends with an error: derive: .*'left'" "plot-export -i '$saved/1/error.peck'"
}

@test "the saved streams have every kind of frame, sample and column" {
    "$PYTHON" - "$saved"/1/*.peck <<'END'
import sys, peck_stream
frames = [frame for path in sys.argv[1:] for frame in peck_stream.frames(open(path, "rb").read())]
assert {frame["type"] for frame in frames} == set(
    "open signal table samples rows gap mark end error close".split())
assert {frame.get("dtype") for frame in frames} == {None, "int16", "int32", "float32", "float64"}
assert {type(column) for frame in frames if frame["type"] == "rows" for column in frame["data"]} \
    >= {bytes, list, str, type(None)}
END
}
