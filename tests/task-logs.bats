#!/usr/bin/env bats
# Workbooks, MATLAB files and the logs of rigs. Text tables are in acquire-tables.bats.

load common

check() {
    "$PYTHON" "$PECK_ROOT/tests/python/check_task_logs.py" "$@"
}

@test "a workbook's first sheet with data is read as its CSV would be" {
    check sheets
}

@test "Excel's strings, formulas and date formats are read, and damage is refused" {
    check sheet_markup
}

@test "cell arrays and structure arrays of subjects become one long table" {
    check matlab_elements
}

@test "a MATLAB string or datetime does not cost the rest of the file" {
    check matlab_objects
}

@test "MATLAB's narrowed numbers are read, and a damaged variable costs only itself" {
    check matlab_storage
}

@test "a Bpod session gives trials and events on the session's clock" {
    check bpod
}

@test "MED-PC's arrays are columns, without their padding, or events" {
    check medpc
}

@test "real MED-PC files give their authors' latencies" {
    need_data
    check public_medpc
}

@test "a pyControl log gives named events" {
    check pycontrol
}

@test "a pyControl log is followed as it grows" {
    check pycontrol_live
}

@test "a JSON list is a table, however it is laid out" {
    first='{"key": "f", "html": "<p>{\"}]</p>"}'
    for list in "[$first, {\"key\": null, \"rt\": 2}]" "[$first]"$'\n[{"rt": 2}]\n' \
        $'\xef\xbb\xbf[\n  '"$first"$',\n  {\n    "rt": 2\n  }\n]'; do
        acquire <<<"$list" | plot-export | diff - <(printf '%s\n' key,html,rt 'f,"<p>{""}]</p>",' ,,2)
    done
    seq -f '{"n": %g}' 30000 | paste -sd, | sed 's/.*/[&]/' >long.json
    acquire long.json | plot-export | column n | cmp - <(seq 30000)
    refuses 1 'cut short after item 30000' 'head -c -2 long.json | acquire'
    refuses 1 'item 30000 is cut short' 'head -c -4 long.json | acquire'
    refuses 1 'item 2 is not an object' "echo '[{\"a\": 1}, 2]' | acquire"
    refuses 2 'cannot be read live' 'acquire --follow long.json'
    refuses 1 'line 2 looks like JSON' "printf '// note\n[{\"a\": 1, \"b\": 2}]\n' | acquire"
}

@test "logs and tables that are not read are refused by their name, with a way out" {
    printf '*** Header Start ***\r\nSubject: 1\r\n' >plain.txt
    iconv -t UTF-16 plain.txt >log.txt
    for source in plain.txt log.txt 'log.txt --encoding UTF-16'; do
        refuses 1 'a raw log of E-Prime; .*export the table' "acquire $source"
    done
    printf '\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\0\0\0\0\0\0\0\0' | tee old.xls >run.edat2
    refuses 1 'old Excel workbook .*save it as' 'acquire old.xls'
    refuses 1 'a data file of E-Prime' 'acquire run.edat2'
    printf 'PK\3\4' >study.ods
    refuses 1 'OpenDocument spreadsheet; save it as' 'acquire study.ods'
    printf '\x1f\x8b\x08\0' >study.rds
    refuses 1 'a data file of R; .*as CSV' 'acquire study.rds'
}

@test "each pipeline in peck-tables(7) goes from the file as saved to the fit of its trials" {
    check manual_files
    expected=$(acquire plain.csv | qlearn | plot-export -t fits | column nll)
    awk '/^\.Ed/ { if (block ~ /qlearn/) printf "%s%c", block, 0; literal = 0 }
        literal { block = block $0 "\n" }
        /^\.Bd -literal/ { literal = 1; block = "" }' "$PECK_ROOT/man/peck-tables.7" |
        sed -e "s/\\\\(aq/'/g" -e 's/\\e/\\/g' >pipelines
    mapfile -d '' pipelines <pipelines
    [ "${#pipelines[@]}" -eq 7 ]
    for pipeline in "${pipelines[@]}"; do
        echo "$pipeline"
        near "$(bash -o pipefail -c "$pipeline" | column nll)" "$expected" 1e-6
    done
}

@test "a workbook serves as the table of sessions of pigeon.mk" {
    simulate bandit --trials 60 --session-trials 30 --channels 1 --rate 250 --files bird
    check sessions_workbook
    printf '%s\n' subject,trials A,bird1.csv A,bird2.csv >sessions.csv
    for kind in csv xlsx; do
        PECK_BIN=$PECK_BUILD/bin make -f "$PECK_ROOT/pipelines/pigeon.mk" SESSIONS=sessions.$kind \
            STAGES=2 STAGE_TRIALS=40 results/drift.html
        mv results "$kind"
    done
    [ "$(column subject <xlsx/drift.csv | xargs)" = A ]
    cmp csv/drift.csv xlsx/drift.csv
}
