#!/usr/bin/env bats
# Tables and signals as data. plot-export-figures.bats has the figures.

load common

check() {
    "$PYTHON" -m check_export "$1"
}

@test "CSV, TSV, JSON lines and NUL-ended cells read back, whatever the text" {
    check text
}

@test "numbers read back exactly" {
    check digits
}

@test "a signal's CSV and array have its times and values, also with --columns and --where" {
    check signal
}

@test "NumPy reads a table" {
    check npy
}

@test "SciPy reads a MATLAB table and signal" {
    check matlab
}

@test "NumPy, SciPy and h5py read a table with axes as arrays, with the axes' values" {
    check arrays
}

@test "MNE reads EDF+ with the same samples, events and date" {
    check edf
}

@test "EDF+ says when it rounds floats and fills out a record" {
    check edf_rounding
}

@test "EDF+ keeps gaps" {
    check edf_gaps
}

@test "h5py finds the samples and events in NWB" {
    check hdf5
}

@test "pynwb validates NWB and reads the same values" {
    local reader=${NWB_PYTHON:-$PECK_BUILD/pynwb/bin/python}
    "$reader" -c 'import pynwb' || skip "pynwb is not installed; run make pynwb"
    "$reader" -m check_export nwb
}

@test "the main output is the default, and -t takes another table" {
    simulate bandit --trials 3 | summarize --y trial --stats sum -o sum.peck
    [ "$(plot-export -i sum.peck)" = $'trial_sum\n6' ]
    [ "$(plot-export -i sum.peck -t trials --columns trial,run --where 'trial > 1')" = \
        $'trial,run\n2,1\n3,1' ]
}

@test "what a spreadsheet would run stays text, and ordinary labels are unchanged" {
    printf '%s\n' '=name,n' '=1+1,1' '@SUM(A1),2' '-x+1,3' '+cmd|x,4' 'S+,5' 'S-,6' '+/-,7' \
        '-2.5,8' '"a;=1",9' >in.csv
    printf '%s\n' "'=name,n" "'=1+1,1" "'@SUM(A1),2" "'-x+1,3" "'+cmd|x,4" 'S+,5' 'S-,6' '+/-,7' \
        '-2.5,8' '"a;=1",9' >expected.csv
    acquire in.csv | plot-export | diff - expected.csv
}

@test "a row of one missing value is not an empty line" {
    simulate bandit --trials 1 | derive 'y=0/0' | plot-export --columns y >out.csv
    [ "$(cat out.csv)" = $'y\n""' ]
}

@test "rows come out while the input is still open" {
    simulate bandit --trials 3 -o three.peck
    mkfifo in out
    plot-export --columns trial <in >out 3>&- &
    exec 4>in 5<out
    head -c -1 three.peck >&4
    [ "$(timeout 20 head -n 4 <&5)" = $'trial\n1\n2\n3' ]
    tail -c 1 three.peck >&4
    exec 4>&-
    wait $!
}

@test "head ends the pipeline quietly" {
    simulate bandit --runs 1000000 2>said | plot-export 2>>said | head -n 1 >first
    [ -s first ] && [ ! -s said ]
}

@test "head ends it even while the input is idle" {
    simulate bandit --trials 3 -o three.peck
    mkfifo in
    exec 4<>in
    head -c -1 three.peck >&4
    timeout 20 plot-export <in | head -n 1 >first
    [ -s first ]
}

@test "a reader that leaves one target does not silently cost the others" {
    simulate bandit --runs 20 -o birds.peck
    refuses 1 'Broken pipe' 'set -o pipefail; plot-export -i birds.peck -o - -o all.csv | head -n 1'
    [ ! -e all.csv ]
}

@test "a cut stream, a full disk or another target's failure replaces no file" {
    simulate bandit --lfp --trials 4 -o lfp.peck
    mkdir out
    for format in csv jsonl npy mat edf nwb svg; do
        echo former >"out/kept.$format"
        refuses 1 truncated "head -c 500000 lfp.peck | plot-export -s signal -o out/kept.$format"
        refuses 1 'too large' "ulimit -f 2; plot-export -i lfp.peck -s signal -o out/kept.$format"
    done
    simulate bandit --trials 2000 -o trials.peck
    for format in npy mat nwb; do
        refuses 1 'too large' "ulimit -f 100; plot-export -i trials.peck -o out/kept.$format"
    done
    refuses 2 'EDF holds a signal' 'plot-export -i trials.peck -o out/kept.csv -o out/kept.edf'
    [ "$(cat out/* | uniq -c | xargs)" = '7 former' ]
    [ -z "$(find out -name '.*')" ]
}

@test "mistakes are named, with their remedy" {
    simulate bandit --lfp --trials 1 -o lfp.peck
    refuses 1 "no stream 'fits'.*trials" 'plot-export -i lfp.peck -t fits'
    refuses 2 "'trials' is a table" 'plot-export -i lfp.peck -s trials'
    refuses 1 "no column 'ch99'.*ch16" 'plot-export -i lfp.peck -s signal --columns ch99'
    refuses 2 "'xlsx' is not a format.*csv, tsv" 'plot-export -i lfp.peck -o out.xlsx'
    refuses 2 'name a file with -o' 'plot-export -i lfp.peck --format nwb'
    refuses 2 'read a stream with -i' 'plot-export lfp.peck'
    refuses 2 'is a time such as' 'plot-export -i lfp.peck --start yesterday -o out.nwb'
    refuses 2 'with --columns' 'plot-export -i lfp.peck --y ch1 -o out.csv'
}

@test "a second clock is shown on request, and refused where times must rise" {
    simulate bandit --lfp --trials 1 --channels 1 -o day.peck
    acquire --concat day.peck day.peck -o days.peck
    plot-export -i days.peck -s signal 2>said >/dev/null
    grep -q 'another clock' said
    [ "$(plot-export -i days.peck -s signal --columns clock_id | column clock_id | uniq | xargs)" = \
        '1 2' ]
    refuses 1 'EDF has one clock' 'plot-export -i days.peck -s signal -o out.edf'
    refuses 1 'NWB has one clock' 'plot-export -i days.peck -s signal -o out.nwb'
    plot-export -i days.peck -s signal --where 'clock_id == 2' -o out.nwb
}

@test "memory does not grow with a signal's length" {
    export ASAN_OPTIONS=${ASAN_OPTIONS:-}:quarantine_size_mb=0
    for format in csv npy edf nwb gp; do
        for trials in 4 40; do
            simulate bandit --lfp --trials $trials --channels 4 |
                /usr/bin/time -f %M -o "peak$trials" plot-export -s signal -o "out.$format"
        done
        near "$(cat peak40)" "$(cat peak4)" 6000
    done
}

@test "the codes of a Status channel come back from EDF once, and unchanged" {
    "$PYTHON" -c 'import recordings
codes = [0x110000 + code for code in (0, 7, 0, 254) for _ in range(50)]
recordings.edf("day.bdf", [("Cz", range(200)), ("Status", codes)], 2, bdf=True)'
    acquire day.bdf | plot-export -o copy.edf
    for file in day.bdf copy.edf; do
        acquire $file | plot-export -t events --columns time,label >"$file.events"
    done
    grep ',254$' day.bdf.events
    cmp day.bdf.events copy.edf.events
    acquire copy.edf | quality | plot-export | grep ^Status,auxiliary
}

@test "txt shows a table in rounded columns, unless a figure is asked for" {
    printf '%s\n' name,n,mean,p Zoë,3,-1.23456,0.5 b,120,12.5,1.2e-9 ',,,' c,1,, |
        acquire | plot-export --where 'n > 0' --format txt >shown
    diff shown - <<'END'
name    n   mean        p
Zoë     3  −1.23   0.5000
b     120  12.50  1.2e-09
c       1
END
}
