#!/usr/bin/env bats

load common

CLEAN='rat,choice,rt\nR1,left,0.5\nR1,right,1250.25\nR2,left,-2\n'

# reads TEXT EXPECTED [OPTION...]: both texts have printf's escapes.
reads() {
    printf '%b' "$1" >saved.csv
    diff <(printf '%b' "$2") <(acquire saved.csv "${@:3}" | plot-export)
}

@test "separators, line ends and quotes make no difference" {
    reads "$CLEAN" "$CLEAN"
    reads "${CLEAN//,/;}" "$CLEAN"
    reads "${CLEAN//,/\\t}" "$CLEAN"
    reads "${CLEAN//,/ , }" "$CLEAN"
    reads "${CLEAN//,/|}" "$CLEAN" --separator '|'
    reads "\xef\xbb\xbf${CLEAN//\\n/\\r\\n}" "$CLEAN"
    reads "${CLEAN//\\n/\\r}" "$CLEAN"
    reads "${CLEAN//\\n/,,\\n,,,,\\n \\n}" "$CLEAN"
    reads '"rat","choice","rt"\n"R1","left","0.5"\nR1,right,1250.25\nR2,left,"-2"' "$CLEAN"
}

@test "columns of numbers may be set apart by spaces, as MATLAB and NumPy save them" {
    reads '   1.0e+00   2.5e+00\n   4.0e+00  -5.0e+00\n' 'a,b\n1,2.5\n4,-5\n' --columns a,b
    reads '# a b\n1 2.5 \n4 -5\n' 'a,b\n1,2.5\n4,-5\n'
    reads 'choice\nleft arm\nright arm\n' 'choice\nleft arm\nright arm\n'
}

@test "titles, notes, units and totals around a table are not trials" {
    reads "Study 4, cohort B\n\n$CLEAN" "$CLEAN"
    reads "Study 4,,\nExported,2024-01-02,\nRate,30,\n,,\n$CLEAN" "$CLEAN"
    reads "sep=;\n${CLEAN//,/;}" "$CLEAN"
    reads "Who,Behaviour,\n$CLEAN" "$CLEAN"
    reads "Who,Behaviour,Behaviour\n$CLEAN" "$CLEAN"
    reads "${CLEAN/rt\\n/rt\\n,,(s)\\n}" "$CLEAN"
    reads "${CLEAN/R2/rat,choice,rt\\nR2}" "$CLEAN"
    reads "${CLEAN}Total,,1248.75\nchecked\n" "$CLEAN" 2>said
    grep -q 'from line 5 on is left out' said
    reads 'a,b\ntotal,1\nx,2\n' 'a,b\ntotal,1\nx,2\n'
    reads 'Exported: today\nonset\n1\n2\n3\n' 'onset\n1\n2\n3\n'
    reads 'Session 1\n\nonset\n1\n2\n3\n' 'onset\n1\n2\n3\n'
}

@test "rows of means and sums under a table are not trials, unless data follow them" {
    { echo trial,side,rt; seq -f %g,L,0.25 400; echo 401,R,0.7; } >clean.csv
    for footer in 'Total,,100.7\nMean,,0.25' 'Sum,,100.7' ,Total,100.7 'Average:,,0.25' 'Mean,,0.25\nSD,,0' \
        '\nMedian,,0.25\nSEM,,0\n,,3' ,,100.7 ,,0.251122195; do
        { cat clean.csv; printf '%b\n' "$footer"; } | acquire 2>said | plot-export | cmp - clean.csv
        grep -q 'is left out' said
    done
    for rows in ,,0.7 ,L,100.7 'Mean,,0.25\n402,L,1' ',,100.7\n,,1\n402,L,1'; do
        printf '%b\n' "$rows" | cat clean.csv - >more.csv
        acquire more.csv | plot-export | cmp - more.csv
    done
    for kept in 'force,rt\nlow,1\nhigh,2\nmin,3\nmax,4\n' 'of,rt\nmean,1\nsd,2\nn,3\nmean,4\n'; do
        reads "$kept" "$kept"
    done
}

@test "true and false are 1 and 0, in a file, in quotes and in a stream that has them as text" {
    reads 'a,b\nTRUE,true\nFalse,FALSE\ntruer,1\n' 'a,b\n1,1\n0,0\ntruer,1\n'
    printf 'ok,y\nTRUE,1\nFALSE,2\n1,3\n' | acquire >new.peck
    PYTHONPATH=$PECK_ROOT/tests/python "$PYTHON" -c 'import peck_stream, sys
rows = {"ok": ["TRUE", "FALSE", "True"], "y": [1, 2, 3]}
sys.stdout.buffer.write(peck_stream.Writer("trials").rows(rows).close())' >old.peck
    for test in 'ok != 0' "ok == 'TRUE'" ok; do
        for stream in new old; do
            [ "$(plot-export -i $stream.peck --where "$test" | column y | xargs)" = '1 3' ]
        done
    done
}

@test "a first trial that holds only words is still a trial" {
    reads 'choice,rt\nnone,timeout\nleft,1\nleft,2\n' 'choice,rt\nnone,timeout\nleft,1\nleft,2\n'
    reads 'c,r\n-,-\n1,0\n-,-\n1,1\n' 'c,r\n-,-\n1,0\n-,-\n1,1\n'
    reads 'c,rt\n\na,1\n\nnone,late\n\nb,2\n\nb,3\n' 'c,rt\na,1\nnone,late\nb,2\nb,3\n'
    printf 'c,r\n-,\n1,0\n' >dashes.csv
    refuses 1 'line 2 holds only dashes' 'acquire dashes.csv'
}

@test "numbers are read however they are spelt, and doubtful ones stay text" {
    reads 'rat;choice;rt\nR1;left;0,5\nR1;right;1.250,25\nR2;left;−2\n' "$CLEAN"
    reads 'rat\tchoice\trt\nR1\tleft\t0,5\nR1\tright\t1 250,25\nR2\tleft\t-2,0\n' "$CLEAN"
    reads 'rat,choice,rt\nR1,left,5E-1\nR1,right,"1,250.25"\nR2,left,-2.0\n' "$CLEAN"
    reads 'a\tb\n1,234\t1\n' 'a,b\n"1,234",1\n'
    reads 'a\tb\n1,234\t1\n' 'a,b\n1.234,1\n' --decimal comma
    reads 'C3\n0,5\n7\n-1,25\n' 'time,C3\n0,0.5\n1,7\n2,-1.25\n' --rate 1
    reads 'a,b\n"1,234","1,234"\n"2,000.5",1\n' 'a,b\n1234,"1,234"\n2000.5,1\n'
    printf 'a;b\n1.234;0,5\n' >mixed.csv
    refuses 1 "'1.234' is not a number" 'acquire mixed.csv | correlate --x a --y b'
}

@test "missing values, long identifiers and late text survive" {
    reads 'a,b,c,d\nNA,n/a,NaN,\n1,2,3,12345678901234567\n' 'a,b,c,d\n,,,\n1,2,3,12345678901234567\n'
    { echo x,y; seq -f %g,1 100000; echo late,1; } >long.csv
    acquire long.csv | plot-export | cmp - long.csv
}

@test "quotes that mean nothing are text, and one that would swallow rows is refused" {
    reads 'a\tb\n"x" y\t1\n"z\t2\n' 'a,b\n"""x"" y",1\n"""z",2\n'
    reads 'a,b\n5" screen,"x, ""y""\nz"\n' 'a,b\n"5"" screen","x, ""y""\nz"\n'
    printf 'a,b\n1,2\n"x,3\n4,"y"\n' >open.csv
    refuses 1 'open.csv: line 3 .* quote' 'acquire open.csv'
}

@test "a row that is too wide is refused, with its line" {
    printf 'a,b\r\n"x\r\ny",2\r\n\r\n1,2\r\n1,2,3\r\n' >wide.csv
    refuses 1 'wide.csv: line 6 has 3 fields for 2 columns' 'acquire wide.csv'
    { echo a,b; head -c 3000000 /dev/zero | tr '\0' x; } >huge.csv
    refuses 1 'line 2 .* 1 MiB' 'acquire huge.csv'
}

@test "a table without a header needs --columns, and no name is lost" {
    printf '1,0\n2,1\n' >bare.csv
    refuses 1 'line 1 holds only numbers.*--columns' 'acquire bare.csv'
    reads '1,0\n2,1\n' 'c,r\n1,0\n2,1\n' --columns c,r
    reads '1,0\n2,1\n' '1,0\n2,1\n' --header 1
    reads 'x,y\n2,1\n' 'c,r\n2,1\n' --header 1 --columns c,r
    reads ',a,a\n0,1,2\n' 'column_1,a,a_2\n0,1,2\n'
}

@test "other encodings need --encoding, and accents have one form" {
    printf 'rat,n\nZoé,1\n' >plain.csv
    for encoding in windows-1252 UTF-16; do
        iconv -f UTF-8 -t "$encoding" plain.csv >other.csv
        refuses 1 'other.csv.*--encoding' 'acquire other.csv'
        acquire other.csv --encoding "$encoding" | plot-export | cmp - plain.csv
    done
    reads 'rat,n\nZoe\xcc\x81\xc2\xa0,1\n' 'rat,n\nZoé,1\n'
    { echo x; yes éa | head -n 100000 || true; } >long.csv
    acquire <(cat long.csv) | plot-export | cmp - long.csv
    printf '\xe9\n' >>long.csv
    refuses 1 'line 100002 is not UTF-8' 'acquire long.csv'
}

@test "many files are appended by column name, with columns from their names" {
    printf 'Choice,task\nleft,mine\n' >sub-01_task-a_beh.csv
    printf 'rt\tchoice\n2\tright\n' >sub-02_beh.tsv
    acquire sub-* | plot-export | diff - <(printf '%s\n' Choice,task,rt,file,sub,file_task \
        left,mine,,sub-01_task-a_beh.csv,1,a right,,2,sub-02_beh.tsv,2,)
    for n in {1..100}; do printf 'x\n%d\n' "$n" >"day$n.csv"; done
    (ulimit -n 40 && acquire --concat day{1..100}.csv | plot-export >all.csv)
    diff <(column session <all.csv) <(seq 100)
    diff <(column x <all.csv) <(seq 100)
}

@test "a file's name never replaces the numbering" {
    printf 'x\n7\n' | acquire -o session-ab_trial-9.peck
    acquire --concat session-ab_trial-9.peck | plot-export | diff - <(printf '%s\n' \
        session,trial,x,clock_id,file,file_session,file_trial 1,1,7,1,session-ab_trial-9.peck,ab,9)
}

@test "rows from a slow writer go on before it has finished" {
    mkfifo rows out
    acquire rows | plot-export >out 3>&- &
    exec 5<out 4>rows
    printf 'a,b\n1,2\n' >&4
    [ "$(timeout 20 head -n 2 <&5 | xargs)" = 'a,b 1,2' ]
    exec 4>&-
    wait "$!"
}

@test "--rate makes a signal, whose time column shows its start and its pauses" {
    reads 'time,C3,Marker\n5,1,0\n5.5,2,7\n6,3,7\n9,4,go\n' 'time,C3\n5,1\n5.5,2\n6,3\n9,4\n' --rate 2
    acquire saved.csv --rate 2 | plot-export -t events >events.csv
    [ "$(cut -d, -f1,2 events.csv | xargs)" = 'time,label 5.5,7 9,go' ]
    reads 'timestamp,C3\n1e9,1\n1000000000.51,2\n' 'time,C3\n0,1\n0.5,2\n' --rate 2
    reads '7,3\n5,4\n' 'time,ch2\n0,6\n0.5,8\n' --rate 2 --channels ch2 --gain 2
    reads 'C3,note\nmV,\n1,ok\n2,\n' 'time,C3\n0,1000\n0.5,2000\n' --rate 2
    printf 'C3\n1\noops\n' >bad.csv
    refuses 1 "column 'C3', row 2: 'oops'" 'acquire --rate 2 bad.csv'
}

@test "a signal in a table can be followed by its trials" {
    printf 'C3\n1\n2\n' >lfp.csv
    printf 'onset\n0.5\n' >trials.csv
    acquire --rate 2 --concat lfp.csv trials.csv lfp.csv trials.csv -o both.peck
    [ "$(plot-export -i both.peck | column C3 | xargs)" = '1 2 1 2' ]
    [ "$(plot-export -i both.peck -t trials | column clock_id | xargs)" = '1 2' ]
    printf '5,6\n' >bare.csv
    acquire --rate 2 --columns C3,C4 bare.csv trials.csv | plot-export -t trials | cmp - trials.csv
}

@test "every public table reads as Python's csv module reads it" {
    need_data
    "$PYTHON" "$PECK_ROOT/tests/python/check_acquire.py" public_tables
}

@test "the order day1, day10, day2 is refused, and any that was meant is not" {
    for day in 1 2 10 11; do
        printf 'day,reward\n%s,1\n' $day >day$day.csv
    done
    refuses 2 'day11.csv comes before day2.csv.*ls -v' 'LC_ALL=C; acquire --concat day*.csv'
    refuses 2 'day11.csv comes before day1.csv' 'acquire day{10,11,1,2}.csv'
    [ "$(acquire --concat day{1,2,10,11}.csv | plot-export | column day | xargs)" = "1 2 10 11" ]
    [ "$(acquire day{11,10,2,1}.csv | plot-export | column day | xargs)" = "11 10 2 1" ]
    [ "$(acquire day10.csv ./day2.csv | plot-export | column day | xargs)" = "10 2" ]
    cp day10.csv sub-10.csv
    cp day2.csv sub-2.csv
    [ "$(acquire sub-{10,2}.csv | plot-export | column sub | xargs)" = "10 2" ]
    cp day1.csv rate0.25.csv
    cp day2.csv rate0.5.csv
    [ "$(acquire rate*.csv | plot-export | column day | xargs)" = "1 2" ]
}

@test "all the recordings followed by all the tables are refused" {
    simulate bandit --trials 2 --session-trials 1 --channels 1 --files day
    refuses 2 'day1.ns3 would have no table, and day2.ns3 several' 'acquire --concat *.ns3 *.csv'
    [ "$(acquire --concat day{1,2}.{ns3,csv} | plot-export -t trials | column session | xargs)" = "1 2" ]
}

# sampled HEADER STEP: a thousand rows whose first column rises by STEP.
sampled() {
    awk -v header="$1" -v step="$2" \
        'BEGIN { print header; for (i = 0; i < 1000; i++) printf "%.3f,%d\n", i * step, i % 7 }'
}

@test "a rate that the time column contradicts is refused" {
    sampled time,C3 0.004 >even.csv
    refuses 2 "'time' gives about 250 Hz, and not the --rate of 256" 'acquire --rate 256 even.csv'
    refuses 2 'about 250 Hz' 'acquire --rate 1000 even.csv'
    sampled time,C3 0.00390625 >rounded.csv
    acquire --rate 256 rounded.csv | frames | grep '1000 samples, 0 gaps'
}

@test "a time column is known by its words or its rise" {
    for table in 'Elapsed Time,C3 4' 'x,C3 0.004'; do
        sampled "${table% *}" "${table##* }" >table.csv
        [ "$(acquire --rate 250 table.csv | plot-export | sed -n 1p)" = time,C3 ]
    done
    sampled 'ramp,reaction time' 4 >table.csv
    acquire --rate 250 table.csv | frames | grep 'neural: ramp, reaction time'
}

@test "a plain .npy is a table once its columns are named" {
    "$PYTHON" -c 'import numpy as np
np.save("times.npy", [0.5, 2.25, 7])
np.save("row.npy", [[0.5, 2.25, 7]])
pairs = np.arange(140000, dtype="int32").reshape(-1, 2) ** 2 % 1009
np.save("rows.npy", pairs)
np.save("columns.npy", np.asfortranarray(pairs))
np.savetxt("pairs.csv", pairs, "%d", ",", header="a,b", comments="")'
    refuses 2 'give its --rate .* or name its --columns' 'acquire times.npy'
    for file in times.npy row.npy; do
        [ "$(acquire "$file" --columns cue_time | plot-export | xargs)" = 'cue_time 0.5 2.25 7' ]
    done
    for file in rows.npy columns.npy; do
        acquire "$file" --columns a,b | plot-export | cmp - pairs.csv
    done
    refuses 1 'it has 2 columns, but --columns names 3' 'acquire rows.npy --columns a,b,c'
    head -c 1000 columns.npy >short.npy
    refuses 1 'should have 70000 rows' 'acquire short.npy --columns a,b'
    refuses 1 'no signal.*acquire --rate' 'acquire times.npy --columns ch1 | bandpass --low 1'
}

@test "an exported .npy comes back with its times and its pause" {
    "$PYTHON" -c 'from recordings import *
nsx("day.ns2", [(3000, noise(20000, 2)), (900000, noise(300, 2))], names=["ch1", "ch2"])'
    acquire day.ns2 | plot-export -o day.npy -o day.csv
    acquire --rate 1000 day.npy | plot-export | cmp - day.csv
    refuses 2 'about 1000 Hz' 'acquire --rate 1024 day.npy'
    acquire --rate 1000 --channel-count 3 day.npy | frames | grep 'neural: ch1, ch2, ch3'
}

@test "a row that is on none of a recording's clocks is named" {
    "$PYTHON" -c 'from recordings import *
nsx("reset.ns2", [(0, noise(2000, 1)), (0, noise(3000, 1))])'
    printf 'trial,stim_time\n1,1.5\n2,2.5\n3,10\n4,32.5\n' >log.csv
    refuses 0 'log.csv: row 3 is the first whose times lie outside every clock' \
        'acquire reset.ns2 log.csv'
}

@test "a first row that looks like data is never taken for the names" {
    for rows in '12.5,lever\n20.1,cue\n33.0,lever' 'r1,4\nr2,5' ',lever\n2,cue\n3,lever' \
        'left,yes\nright,yes\nleft,no' '10:00:01,go\n10:00:07,stop\n10:00:09,go'; do
        printf '%b\n' "$rows" >bare.csv
        refuses 1 'line 1 looks like a row of data.*--columns' 'acquire bare.csv'
        [ "$(acquire bare.csv --columns a,b | plot-export | wc -l)" -eq $(($(wc -l <bare.csv) + 1)) ]
    done
    reads 'rat,1,2,3\nR1,4,5,7\n' 'rat,1,2,3\nR1,4,5,7\n'
    reads 'time,100,200\n0.5,1,2\n' 'time,100,200\n0.5,1,2\n'
}

@test "the rows of types above the names in an export of E-Prime are skipped" {
    types='STRING\tINTEGER\tSTRING\r\nEXPNAME\tSUBJECT\tVARIABLE\r\n1\t1\t2\r\n'
    rows='Task\tSubject\tPick.RESP\r\nbandit\t1\tf\r\nbandit\t1\tNULL\r\n'
    for above in "$types" "C:/data/bandit-1-1.edat2\r\n$types-1\t0\t0\r\n"; do
        reads "$above$rows" 'Task,Subject,Pick.RESP\nbandit,1,f\nbandit,1,\n' 2>said
        [ ! -s said ]
    done
}

@test "null is missing, as jsPsych writes it" {
    reads '"key","rt"\r\n"f","400"\r\n"null","null"\r\n"Null","600"\r\n' 'key,rt\nf,400\n,\nNull,600\n'
}

@test "a note under an empty row is no trial, even when a spreadsheet has padded it" {
    reads "$CLEAN,,\nScored by AB,,\n" "$CLEAN" 2>said
    grep -q 'from line 6 on is left out' said
    reads "${CLEAN}rat 3,,\n" "${CLEAN}rat 3,,\n"
}

@test "plain lines and those that need libcsv give the same rows" {
    "$PYTHON" - <<'END'
import csv, random
random.seed(1)
fields = ["1", "-2.5", "", "left", "a b", "x,y", 'say "no"', "two\nlines", "12345678.125"]
rows = [["n", "a", "b"]] + [[n, *random.choices(fields, k=2)] for n in range(20000)]
for name, style, end in ("minimal", csv.QUOTE_MINIMAL, "\n"), ("all", csv.QUOTE_ALL, "\r\n"):
    with open(name + ".csv", "w", newline="") as file:
        csv.writer(file, quoting=style, lineterminator=end).writerows(rows)
END
    acquire minimal.csv | plot-export | cmp - minimal.csv
    acquire all.csv | plot-export | cmp - minimal.csv
    echo 1,2,3,4 >>minimal.csv
    refuses 1 "line $(wc -l <minimal.csv) has 4 fields" 'acquire minimal.csv'
}

@test "two spellings of one number are never one group" {
    for pair in '3.1 3.10' '007 7' '20 2E1'; do
        read -r one other <<<"$pair"
        { echo rat,y; yes "$one,1" | head -n 30000 || true; echo "$other,5"; } >both.csv
        refuses 1 "'rat' has both $one and $other.*--labels rat" \
            'acquire both.csv | derive z=y | summarize --by rat --y y'
        [ "$(acquire both.csv --labels rat | summarize --by rat --y y | plot-export | column y_mean |
            xargs)" = '1 5' ]
    done
    printf 'Rat,choice,reward\n%s,a,1\n%s,b,0\n' 3.1 3.1 >sub-01.csv
    printf '{"rat": "3.10", "choice": "a", "reward": 1}\n' >sub-1.jsonl
    for step in 'qlearn --by rat' "derive --by rat 'n = row()'" 'summarize --by sub --y reward' \
        "plot-export --where 'rat in (2, 3.10)'" 'derive --rename who=rat | summarize --by who --y reward' \
        "derive 'who = coalesce(previous(rat), rat)' | summarize --by who --y reward" \
        "derive 'time = row()' | trials -t trials --start 1 who=rat | summarize --by who --y trial" \
        'plot-export --x reward --y reward --by rat -o a.svg'; do
        refuses 1 'has both (3.10? and 3.10?|0?1 and 0?1)' "acquire sub-* | $step"
    done
    refuses 0 "'rat' had both 1e3 and 1000" "printf 'rat\n1e3\n1000\n' | acquire | plot-export -o t.csv"
    printf 'day,rt\n1,0.5\n1.0,0.50\n' >same.csv
    [ "$(acquire same.csv | summarize --by day --y rt | plot-export | column rt_n)" = 2 ]
}

@test "spellings are compared across sessions that were saved one by one" {
    for rat in 3.1 3.10 007 7 08; do
        printf 'rat,y\n%s,0.50\n' $rat | tee $rat.csv | acquire | derive z=y >$rat.peck
    done
    for pair in '--concat 3.1.peck 3.10.peck' '3.10.peck 3.1.csv' '--concat 7.peck 08.peck 007.peck'; do
        refuses 1 "'rat' has both (3.10? and 3.10?|7 and 007)" "acquire $pair | summarize --by rat --y y"
    done
    cp 007.peck again.peck
    [ "$(acquire 007.peck again.peck 007.csv 3.10.peck | summarize --by rat --y y | plot-export |
        column y_n | xargs)" = '3 1' ]
    [ "$(acquire --concat 3.1.peck 3.10.peck | derive --replace 'rat = rat + 0' |
        summarize --by rat --y y | plot-export | column y_n)" = 2 ]
}

@test "dates in names that * puts out of order are refused, and --dates sorts them" {
    while read -r order names; do
        mkdir case && cd case
        day=0
        for name in $names; do printf 'day\n%d\n' $((++day)) >"$name.csv"; done
        refuses 2 "its date is later; give --dates $order" 'acquire --concat *'
        [ "$(acquire --concat --dates "$order" ./* | plot-export | column day | xargs)" = '1 2 3' ]
        # shellcheck disable=SC2086
        [ "$(acquire ${names// /.csv }.csv | plot-export | column day | xargs)" = '1 2 3' ]
        acquire --dates none ./* >/dev/null
        cd .. && rm -r case
    done <<'END'
mdy 12162016_m1 01182017_m1 01192017_m1
mdy m1_12-16-2016 m1_01-18-2017 m1_01-19-2017
mdy r7_123016 r7_010217 r7_010317
dmy m1_11.02.2020 m1_01.03.2020 m1_02.03.2020
mdy m1_Bandit_Jan30_2017_Session1 m1_Bandit_Feb01_2017_Session1 m1_Bandit_Feb02_2017_Session1
dmy m1_30Jan2017 m1_01Feb2017 m1_02Feb2017
END
    for name in m1_20161216 m1_20170118 m2_20160101; do printf 'x\n1\n' >$name.csv; done
    acquire --concat m*.csv >/dev/null
    refuses 2 'the date in m1_20161216.csv is not in the order mdy' 'acquire --dates mdy m*.csv'
}
