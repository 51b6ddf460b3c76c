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

@test "version 2 keeps axes, bad spans, clashes, checks and errors" {
    frames "$saved/2/axes.peck" | grep -F 'axis lag: 3 values, from 0.05 to 0.25'
    frames --list "$saved/2/bad.peck" >list
    grep 'held on ch2' list
    grep unsettled list
    refuses 1 'both 3.1 and 3.10' "summarize -i '$saved/2/clash.peck' --by rat --y weight"
    refuses 1 "ends with an error: derive: .*nothing" "plot-export -i '$saved/2/error.peck'"
    sed 's/ch2/ch3/' "$saved/2/axes.peck" >altered.peck
    refuses 1 'checksum|damaged' 'frames --check altered.peck'
}

@test "the streams of version 2 have every kind of frame and key, and Python reads their axes" {
    "$PYTHON" - "$saved/2" <<'END'
import csv, pathlib, sys, peck_stream
folder = pathlib.Path(sys.argv[1])
frames = [frame for path in folder.glob("*.peck") for frame in peck_stream.frames(path.read_bytes())]
assert {frame["type"] for frame in frames} == set(
    "open signal table samples rows gap mark end error close check arrival".split())
assert {frame.get("peck") for frame in frames} == {None, 2}
assert {frame.get("dtype") for frame in frames} == {None, "int16", "int32", "float32", "float64"}
assert {key for frame in frames for key in frame} >= set(
    "axes absent bad clashes inputs began continued".split())
columns = [column for frame in frames for column in frame.get("columns", [])]
assert {column.get("dtype") for column in columns} == {None, "float32", "uint8", "any"}
assert {key for column in columns for key in column} >= {"axis", "along", "levels", "was_axis"}
table = peck_stream.read((folder / "axes.peck").read_bytes())["epochs"]
header, *rows = csv.reader(open(folder / "axes.epochs.csv"))
assert header == list(table) and len(rows) == 17
for row, cells in zip(rows, zip(*table.values())):
    assert [type(cell)(text) for text, cell in zip(row, cells)] == list(cells)
END
}

@test "a version 1 stream opens whole after a filter, and joined with version 2" {
    derive -i "$saved/1/recording.peck" -t events -o passed.peck
    plot-export -i passed.peck -s signal --columns "$(head -n 1 "$saved/1/recording.signal.csv")" |
        diff - "$saved/1/recording.signal.csv"
    cp "$saved/1/cells.peck" a.peck
    cp "$saved/2/cells.peck" b.peck
    acquire --concat a.peck b.peck -o both.peck
    sed '1s/^trial/source_trial/' "$saved/1/cells.trials.csv" >expected
    for session in 1 2; do
        plot-export -i both.peck --where "session == $session" --columns "$(head -n 1 expected)" |
            diff - expected
    done
}
