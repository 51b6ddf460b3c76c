#!/usr/bin/env bats
# The guides under docs/, and the output that man pages show. To renew a page's output, run
# tests/python/check_guide.py PAGE --update in an empty folder.

load common

guide() {
    "$PYTHON" "$PECK_ROOT/tests/python/check_guide.py" "$@"
}

@test "the tutorial prints what it shows" {
    guide "$PECK_ROOT/docs/tutorial.md" >said
    [ "$(cat said)" = "$(grep -c '^```sh' "$PECK_ROOT/docs/tutorial.md") steps" ]
    grep -q '<svg' map.svg
    grep -q 'Gamma and value' report.html
}

@test "the commands for people who come from other tools run" {
    page=$PECK_ROOT/docs/coming-from.md
    [ "$(guide "$page")" = "$(grep -Ec '^```sh|\| peck \|$' "$page") steps" ]
}

@test "the man pages' examples print what they show" {
    grep -lx 'This prints:' "$PECK_ROOT"/man/* >pages
    while read -r page; do
        mkdir "${page##*/}"
        [ "$(cd "${page##*/}" && guide "$page")" = "$(grep -cx 'This prints:' "$page") steps" ]
    done <pages
}

# shellcheck disable=SC2016
@test "a guide fails on another word, count or number, but not on rounding" {
    page() { printf '```sh\necho %s\n```\n\n```text\nrho 300 0.578\n```\n' "$1" >page.md; }
    page 'rho 300 0.579'
    guide page.md
    for printed in 'rho 300 0.6' 'rho 301 0.578' 'tau 300 0.578' 'rho 300 0.578; echo more' \
        'rho 300 0.578; echo warning >&2' 'rho 300 0.578; false'; do
        page "$printed"
        run ! guide page.md
    done
}

@test "peck(7) names every program, page and pipeline" {
    for file in "$PECK_ROOT"/man/*.[157]; do
        name=$(basename "$file")
        [ "$name" = peck.7 ] || grep -F "Xr ${name%.*} ${name##*.}" "$PECK_ROOT/man/peck.7"
    done
    for file in "$PECK_ROOT"/pipelines/*.mk; do
        name=$(basename "$file")
        [ "$name" = common.mk ] || grep -F "Pa $name" "$PECK_ROOT/man/peck.7"
    done
}

@test "every page gives its examples before its options and its exit status" {
    for page in "$PECK_ROOT"/man/*.[17]; do
        echo "$page"
        grep -Em1 '^\.Sh (EXAMPLES|OPTIONS|EXIT STATUS)' "$page" >first || continue
        [ "$(cat first)" = '.Sh EXAMPLES' ]
    done
}
