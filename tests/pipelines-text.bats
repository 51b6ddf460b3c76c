#!/usr/bin/env bats
# What a user gives a pipeline as a setting stays text, for make, the shell and the report.

load common

export PECK_BIN=$PECK_BUILD/bin

# shellcheck disable=SC2016 # nothing here may be expanded
odd='=a "b'\''c] $(touch made) $(shell touch made) `touch made`; <script>#:%*'$'\n''-'

pipeline() {
    make -j 4 -f "$PECK_ROOT/pipelines/$1.mk" "${@:2}"
}

# stayed_text REPORT: nothing was run, and the report shows the name.
stayed_text() {
    [ -z "$(find . -name made)" ] && ! grep -q '<script>' "$1" &&
        grep -qF "\$(shell touch made) \`touch made\`; &#60;script&#62;" "$1"
}

# rewrite FILE OLD NEW...: in a CSV file, replaces each field that is OLD, also in the header.
rewrite() {
    "$PYTHON" - "$@" <<'END'
import csv, sys
path, names = sys.argv[1], dict(zip(sys.argv[2::2], sys.argv[3::2]))
rows = [[names.get(field, field) for field in row] for row in csv.reader(open(path))]
with open(path, "w") as file:
    csv.writer(file).writerows(rows)
END
}

@test "pigeon.mk: the table of sessions, columns, labels and the title" {
    for bird in 1 2; do
        simulate bandit --seed $bird --trials 90 --session-trials 90 --channels 1 --rate 1000 \
            --files "bird$bird-"
        rewrite "bird$bird-1.csv" choice "c$odd" reward "r$odd" S+ "s$odd" outcome_time "t$odd"
    done
    printf '%s\n' subject,recording,trials A,bird1-1.ns2,bird1-1.csv B,bird2-1.ns2,bird2-1.csv \
        >"$odd.csv"
    pipeline pigeon STAGES=3 STAGE_TRIALS=40 SESSIONS="$odd.csv" TITLE="$odd" ABOUT="$odd" \
        CHOICE="c$odd" REWARD="r$odd" PLUS="s$odd" OUTCOME_TIME="t$odd"
    stayed_text results/report.html
}

@test "bias-check.mk: the file, and the subjects' column and names" {
    simulate bandit --runs 3 --trials 50 | plot-export -o "$odd.csv"
    rewrite "$odd.csv" run "$odd"
    pipeline bias-check TRIALS="$(printf %q "$odd.csv")" BY="$odd"
    stayed_text bias-check/report.html
    [[ $(cat bias-check/subjects.csv) == "variant,\"'=a"* ]]
}

@test "qc.mk: the file and its channels" {
    { echo a,b && seq 2000 | awk '{ print rand() "," rand() }'; } >"$odd.csv"
    rewrite "$odd.csv" a "$odd"
    pipeline qc RECORDING="$odd.csv" OPTIONS='--rate 500'
    stayed_text qc-results/report.html
}

@test "every pipeline refuses a folder for results that is not a plain word" {
    for file in "$PECK_ROOT"/pipelines/*.mk; do
        [[ $file != */template.mk ]] || continue # it has no settings
        # shellcheck disable=SC2016 # nothing here may be expanded
        for folder in '`>made`' '$(shell >made)' 'a;>made' 'two words' "$odd" ''; do
            refuses 2 'OUT must be one word' "make -f '$file' OUT=$(printf %q "$folder")"
        done
    done
    [ -z "$(ls)" ]
}

@test "every pipeline refuses a setting that it does not have, and lists those that it has" {
    simulate bandit --trials 50 | plot-export -o trials.csv
    printf '%s\n' subject,trials A,trials.csv >sessions.csv
    pipelines=$PECK_ROOT/pipelines
    refuses 2 'MAIN is not a setting.* MAINS ' "make -f $pipelines/pigeon.mk MAIN=60"
    refuses 2 'runs is not a setting.* RUNS ' "make -f $pipelines/hetlearn.mk runs=5"
    refuses 2 'RUN is not a setting' "make -f $pipelines/recovery.mk RUN=5"
    refuses 2 'OPTION is not a setting' "make -f $pipelines/qc.mk RECORDING=trials.csv OPTION=-x"
    printf '%s\n' 'MAIN = 60' "include $pipelines/pigeon.mk" >Makefile
    refuses 2 'MAIN is not a setting' make
}
