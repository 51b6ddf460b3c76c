#!/usr/bin/env bats
# Installing and packaging.

load common

export BATS_TEST_TIMEOUT=1200

here() {
    make -s -C "$PECK_ROOT" BUILD="$PECK_BUILD" "$@"
}

can_rebuild() {
    [ -z "${PECK_SANITIZED:-}" ] || skip "it builds a copy of its own, without the sanitizers"
    git -C "$PECK_ROOT" rev-parse HEAD >/dev/null 2>&1 || skip "this tree is not a git checkout"
}

# study_with PREFIX: the pigeon study runs from that installation alone.
study_with() {
    mkdir 'my study'
    (cd 'my study' && env -i PATH=/usr/bin:/bin make -j 4 -f "$1/share/peck/pipelines/demo.mk" \
        BIRDS=2 BIRD_SESSIONS=2 BIRD='--channels 2' STAGES=3 STAGE_TRIALS=50)
    [ "$(column rho <'my study/results/spearman.csv' | grep -c .)" -eq 12 ]
}

# install_from TREE: builds it, installs it in usr, and deletes it.
install_from() {
    make -s -C "$1" install PREFIX="$PWD/usr" CFLAGS=-O0
    rm -rf "$1"
}

@test "install honours DESTDIR, PREFIX and PROGRAM_PREFIX, and uninstall leaves no file" {
    where=(DESTDIR="$PWD/a stage" PREFIX=/opt/lab PROGRAM_PREFIX=peck-)
    here install "${where[@]}"
    mv 'a stage/opt/lab' lab
    diff <(cd lab/bin && ls) <(cd "$PECK_BUILD/bin" && printf 'peck-%s\n' *)
    [[ $(lab/bin/peck-notch --version) == notch* ]]
    ls lab/share/man/{man1/peck-notch.1,man5/peck-frames.5,man7/peck.7}
    study_with "$PWD/lab"
    mv lab 'a stage/opt/lab'
    here uninstall "${where[@]}"
    [ -z "$(find 'a stage' ! -type d)" ]
}

@test "completion offers options and their words" {
    here install PREFIX="$PWD"
    completes() {
        # shellcheck source=/dev/null
        . "share/bash-completion/completions/$1"
        complete -p "$1" >/dev/null
        COMP_WORDS=("$@")
        COMP_CWORD=$(($# - 1))
        _peck_complete "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
        echo "${COMPREPLY[*]}"
    }
    [ "$(completes qlearn --mod)" = --model ]
    [ "$(completes qlearn --model two-r)" = two-rate ]
    [ "$(completes simulate ba)" = bandit ]
    [ "$(completes simulate bandit --alpha)" = '--alpha-pos --alpha-neg' ]
    [ -z "$(completes acquire day)" ]
}

# compile NAME [FILE...]: builds that example against the library installed here.
compile() {
    # shellcheck disable=SC2046,SC2086 # several words
    ${CC:-cc} ${CFLAGS:-} "share/peck/examples/$1.c" "${@:2}" -o "$1" \
        $(PKG_CONFIG_PATH=lib/pkgconfig pkg-config --cflags --libs peck)
}

@test "few headers are installed, and the library's other names are free for a user's filter" {
    here install PREFIX="$PWD"
    [ "$(find include -name '*.h' | wc -l)" -le 20 ]
    echo 'int buffer_add, frame_encode, output_write, clock_offset_add;' >clash.c
    compile streak clash.c
    printf 'reward\n1\n1\n0\n1\nNA\n1\n' | acquire | ./streak | plot-export >streaks.csv
    [ "$(column streak <streaks.csv | paste -sd,)" = 1,2,0,1,,2 ]
}

@test "the example filters, in C against the installed library and in Python, rectify" {
    here install PREFIX="$PWD"
    compile rectify
    simulate bandit --lfp --trials 2 --channels 3 -o day.peck
    plot-export -i day.peck | tr -d - >expected.csv
    ./rectify <day.peck | plot-export | cmp - expected.csv
    "$PYTHON" share/peck/examples/rectify.py <day.peck | plot-export | cmp - expected.csv
}

@test "the study runs from the Debian package" {
    command -v dpkg-shlibdeps || skip "dpkg-dev is not installed"
    here deb
    dpkg-deb --field "$PECK_BUILD"/peck_*.deb Depends | grep 'libzmq.*gnuplot'
    dpkg-deb --extract "$PECK_BUILD"/peck_*.deb .
    study_with "$PWD/usr"
}

@test "the tarball has the files of a clone, and the study runs when installed from it" {
    can_rebuild
    here dist
    mkdir 'a tarball'
    tar -xf "$PECK_BUILD"/peck-*.tar.gz --strip-components=1 -C 'a tarball'
    git clone -q "file://$PECK_ROOT" clone
    diff -r --exclude=.git clone 'a tarball'
    install_from 'a tarball'
    study_with "$PWD/usr"
}
