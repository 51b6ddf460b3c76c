#!/usr/bin/env bats

load common

check() {
    "$PYTHON" "$PECK_ROOT/tests/python/check_derive.py" "$1"
}

# derive_refuses STATUS PATTERN ARGUMENT...
derive_refuses() {
    simulate bandit --trials 5 -o five.peck
    refuses "$1" "$2" "derive -i five.peck $(printf '%q ' "${@:3}")"
}

@test "operators and functions agree with NumPy, missing values included" {
    check arithmetic
}

@test "and, or and not follow three-valued logic" {
    check logic
}

@test "labels are compared, matched and taken apart" {
    check labels
}

@test "functions that look back keep groups apart, whatever the batches" {
    check looking_back
}

@test "a join matches on several keys, whichever table comes first" {
    check joining
}

@test "a label in arithmetic is an error that names its row" {
    check bad_cells
}

@test "a table without rows still gets its columns" {
    check empty
}

@test "--where alone selects, and counts rows within --by" {
    simulate bandit --runs 2 --trials 9 | derive --by run --where 'row() > 7' --keep run,trial |
        plot-export >kept
    diff kept <(printf '%s\n' run,trial 1,8 1,9 2,8 2,9)
}

@test "later expressions use earlier ones, and columns are then renamed, chosen and dropped" {
    simulate bandit --trials 2 |
        derive 'a = 10 * trial' b=a+1 --rename a=b,b=a --keep a,b,run,trial --drop run |
        plot-export >shaped
    diff shaped <(printf '%s\n' a,b,trial 11,10,1 21,20,2)
}

@test "a column is overwritten only with --replace" {
    derive_refuses 1 "already has a column 'trial'; give --replace" trial=0
    [ "$(derive -i five.peck --replace 'trial=previous(trial)' | plot-export | column trial |
        paste -sd,)" = ,1,2,3,4 ]
}

@test "units are inherited through differences, or given" {
    simulate bandit --trials 2 |
        derive d=outcome_time-iti_time r=iti_time/2 ms=d*1000 --unit ms=ms --keep d,r,ms |
        "$PYTHON" -c '
import sys, peck_stream
table, = (f for f in peck_stream.frames(sys.stdin.buffer.read())
          if f["type"] == "table" and f["stream"] == "trials")
assert [column["unit"] for column in table["columns"]] == ["s", "", "ms"], table'
}

@test "bad syntax is a usage error that shows the place" {
    derive_refuses 2 'expected a value at the end' 'x=1 +'
    derive_refuses 2 'expected an operator at "2"' 'x=1 2'
    derive_refuses 2 'expected \) at the end' 'x=(1'
    derive_refuses 2 "lacks its closing '" "x='S+"
    derive_refuses 2 'no function mean' 'x=mean(trial)'
    derive_refuses 2 'too few arguments for if' 'x=if(1, 2)'
    derive_refuses 2 '2a is not a number' 'x=2a'
    derive_refuses 2 'give it to --where' 'trial>=2'
}

@test "comparisons that cannot mean what they seem to are refused" {
    derive_refuses 2 'do not chain' --where '1 < trial < 3'
    derive_refuses 2 'do not chain' --where 'trial == 1 & run == 1'
    derive_refuses 2 'use missing' --where 'choice == NA'
    derive_refuses 2 'use missing' --where "'' != choice"
}

@test "unknown columns list the known ones" {
    derive_refuses 1 "\[q_S\+\].*no column 'true_q_S'; the columns are run," 'x=true_q_S+ * 2'
    derive_refuses 1 "keep: no column 'nope'" --keep nope
    derive_refuses 1 "two columns would be named 'run'" --rename run=trial
    derive_refuses 1 'no column would be left' --keep run --drop run
}

@test "depth and length are bounded" {
    derive_refuses 2 'nested more than 100 deep' "x=$(printf '(%.0s' {1..20000})"
    derive_refuses 2 'nested more than 100 deep' "x=$(printf -- '-%.0s' {1..20000})1"
    derive_refuses 2 'more than 4096 values' "x=$(printf '1+%.0s' {1..20000})1"
}

@test "labels that differ only in letter case are warned of, and lower() joins them" {
    printf '%s\n' side Left right left Left >t.csv
    acquire t.csv | derive 'y = row()' -o t.peck
    for grouping in 'summarize --by side' 'contrast --between side --levels Left,right'; do
        $grouping --y y -i t.peck -o out.peck 2>said
        [ "$(grep -c "warning: column 'side' has both 'Left' and 'left'" said)" -eq 1 ]
    done
    for test in "side == 'LEFT'" "'left' != side" "side in ('right', 'left')"; do
        refuses 1 "the data have 'Left', which differs from '(LEFT|left)' only in letter case" \
            "plot-export -i t.peck --where \"$test\""
    done
    [ "$(plot-export -i t.peck --where "side like 'left'" | column y)" = 3 ]
    refuses 0 "--where: no row has 'lft'; the values are left, right$" \
        "plot-export -i t.peck --where \"lower(side) in ('right', 'lft')\""
    for test in "== 'L'" "like '*eff*'"; do
        refuses 0 "z: no row has '.*'; the values are Left, right" "derive -i t.peck \"z = side $test\" -o out.peck"
    done
    [ "$(derive -i t.peck --replace 'side = lower(side)' --keep side | plot-export | xargs)" = \
        'side left right left left' ]
    refuses 1 "'left', which differs from an arm in letter case" \
        "derive -i t.peck reward=1 | qlearn --choice side --arms Left,right"
}

@test "a column with an equals sign in its name can be renamed, to another such" {
    printf '%s\n' a=b 1 >t.csv
    [ "$(acquire t.csv | derive --rename c=d=a=b | plot-export | xargs)" = 'c=d 1' ]
}

@test "previous() reaches any number of rows back, within groups" {
    check further_back
    derive_refuses 2 "whole number from 1" 'a=previous(reward, trial)'
    derive_refuses 2 "whole number from 1" 'a=previous(reward, 0)'
}

@test "--sort is stable, and comes before the expressions unless it needs one" {
    check sorting
    derive_refuses 1 "--sort: no column 'nothing'" --sort -nothing
}

@test "--long stacks columns, and a time computed from their names becomes the axis" {
    check stacking
    derive_refuses 1 "of one length" --long a=reward,correct --long b=trial
    derive_refuses 1 "--long: no column 'z\*'" --long 'a=z*'
    derive_refuses 2 "NAME=COLS" --long reward
}

@test "lists of columns take patterns and ranges" {
    printf 'a1,a2,b*,bb,a3\n1,2,3,4,5\n' >wide.csv
    [ "$(acquire wide.csv | derive a4=6 --keep 'a3,a?,b*' | plot-export | head -1)" = 'a3,a1,a2,a4,b*' ]
    [ "$(acquire wide.csv | derive --drop a2..bb | plot-export | head -1)" = a1,a3 ]
    [ "$(acquire wide.csv | plot-export --columns 'bb,a*' | head -1)" = bb,a1,a2,a3 ]
    acquire wide.csv | summarize --by 'b?' --y 'a*' --stats sum | plot-export >sums
    [ "$(tail -1 sums)" = 3,4,1,2,5 ]
}
