#!/usr/bin/env bats
# The manual's examples, run as they stand.

load common

export PIPELINES=$PECK_ROOT/pipelines PECK_BIN=$PECK_BUILD/bin

# The literal blocks under a page's EXAMPLES, without roff's escapes.
examples_of() {
    awk '
        /^\.Sh / { inside = /EXAMPLES/ }
        /^\.Ed/ { literal = 0 }
        inside && literal
        /^\.Bd -literal/ { literal = 1 }' "$1" |
        sed -e 's/\\&//g' -e 's/\\-/-/g' -e "s/\\\\(aq/'/g" -e 's/\\(dq/"/g' -e 's/\\e/\\/g'
}

run_examples() {
    local name=$1
    echo "== $name"
    mkdir "$name"
    cat >"$name.sh"
    [ -s "$name.sh" ]
    (cd "$name" && bash -euo pipefail "../$name.sh" >/dev/null </dev/null)
    rm -r "$name"
}

@test "every program has a page, whose examples run" {
    for program in "$PECK_BUILD"/bin/*; do
        name=$(basename "$program")
        examples_of "$PECK_ROOT/man/$name.1" | run_examples "$name"
    done
}

@test "the examples of the other pages run" {
    grep -l '^\.Sh EXAMPLES' "$PECK_ROOT"/man/*.[57] >pages
    while read -r page; do
        examples_of "$page" | run_examples "$(basename "$page")"
    done <pages
}

@test "the README's example runs" {
    awk '/^```/ { inside = /sh$/; next } inside' "$PECK_ROOT/README.md" | run_examples README
}

@test "each page lists every option of its program" {
    for program in "$PECK_BUILD"/bin/*; do
        name=$(basename "$program")
        page=$(mandoc -Tascii -Owidth=999 "$PECK_BUILD/man/man1/$name.1" | sed 's/.\x08//g')
        for option in $("$program" --help | grep -Eo -- '^ +(-., )?--[a-z0-9-]+' | sed 's/.* //'); do
            echo "$name $option"
            grep -Eq -- "^ +(-[a-z-]+, )*$option([ ,]|\$)" <<<"$page"
        done
    done
}

@test "the Python example reads what plot-export writes" {
    simulate bandit --lfp --trials 5 -o day.peck
    "$PYTHON" "$PECK_ROOT/examples/read_stream.py" <day.peck >said
    plot-export -i day.peck -o signal.csv
    plot-export -i day.peck -t trials -o trials.csv
    [ "$(grep -m1 '^signal' said)" = "signal 0.0 $(printf %s "$(column ch1 <signal.csv | sed -n 1p)" |
        "$PYTHON" -c 'print(float(input()))')" ]
    diff <(grep -o "'choice': '..'" said | cut -d"'" -f4) <(column choice <trials.csv)
    head -c 100000 day.peck >cut.peck
    refuses 1 truncated "$PYTHON '$PECK_ROOT/examples/read_stream.py' <cut.peck"
}

@test "help leaves the socket options to one line, and their page names them all" {
    [ "$(notch --help | grep -Ec -- '--(key|spool|tap)')" -eq 1 ]
    for option in $(comm -13 <(notch --help | grep -Eo -- '^ +(-., )?--[a-z-]+' | sed 's/.* //' | sort) \
        <(notch --help=words | grep -Eo -- '^--[a-z-]+' | sort)); do
        grep -Eq -- "Fl ${option#-}( |\$)" "$PECK_ROOT/man/peck-sockets.7"
    done
}

@test "the Python example gives a block as an array" {
    simulate bandit --lfp --trials 1 --channels 3 |
        epoch --at outcome_time --window 0,1 --every 0.1 -o epochs.peck
    "$PYTHON" "$PECK_ROOT/examples/read_stream.py" <epochs.peck >said
    grep -Fx 'epochs epoch_status (1, 3, 10) ok' said
    near "$(sed -n 's/^epochs amplitude (1, 3, 10) //p' said)" \
        "$(plot-export -i epochs.peck | column amplitude | tail -1)" 1e-5
}
