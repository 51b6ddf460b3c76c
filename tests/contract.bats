#!/usr/bin/env bats
# What every program promises, checked for each of them from one table.
# shellcheck disable=SC2317 # `each` calls the functions that the tests define

load common
load links

# A command for each program that reads a stream. All of them can work on good.peck.
commands() {
    cat <<'END'
acquire
align --pulse iti_time --sync label==1
bandpass --low 1
bandpower --at outcome_time --window 0,0.5 --prefix new_
contrast --y reward --between choice
correlate --y reward --x true_rpe
coupling --at outcome_time --window 0,0.5 --by reward
derive twice=2*reward
downsample 250
engram
epoch --at outcome_time --window 0,0.5 --every 0.1
evidence --fits trials --unit pair
frames
hetlearn
kalman --volatility 1 --stochasticity 1
notch 50
plot-export
qlearn
quality
reject
reref
summarize --y reward
trigger --when reward==1 --to udp://:9
trials --start label==1 --prefix new_
END
}

# The program that reads nothing.
simulations() {
    printf 'simulate %s\n' bandit 'bandit --lfp --trials 2' drift 'conditioning --protocol reversal'
}

everything() {
    commands && simulations
}

# each FUNCTION [LIST]: calls it with each command of the list, by default those that read.
each() {
    local command
    while read -r -u 4 command; do
        echo "== $command"
        "$1" "$command"
    done 4< <("${2:-commands}")
}

setup_file() {
    simulate bandit --lfp --trials 20 --rate 500 --channels 2 |
        bandpower --at outcome_time --window 0,0.5 --keep-signal |
        derive "events='S1 R'" 'model=trial % 2' 'pair=ceil(trial / 2)' n=1 log_evidence=-trial \
            -o "$BATS_FILE_TMPDIR/good.peck"
    cd "$BATS_FILE_TMPDIR" && "$PYTHON" -m awkward write
}

setup() {
    set -f -o pipefail
    cd "$BATS_TEST_TMPDIR" || return
    cp "$BATS_FILE_TMPDIR/good.peck" .
    size=$(stat -c %s good.peck)
    echo precious >kept.peck
}

# The folder holds no more than it did, and the earlier result is as it was.
unharmed() {
    [ "$(cat kept.peck)" = precious ] && [ -z "$(find . -name '.*.peck.*')" ]
}

# to FILE COMMAND: the option that makes the command write there.
to() {
    [[ $2 == plot-export ]] && echo "--format csv -o $1" || echo "-o $1"
}

@test "the table has every program but monitor, which reads only sockets" {
    diff <(ls "$PECK_BUILD/bin") <({ everything && echo monitor; } | cut -d' ' -f1 | sort -u)
}

@test "good input: success, and silence" {
    check() {
        $1 <good.peck >/dev/null 2>said
        [ ! -s said ]
    }
    each check everything
}

@test "help and version succeed, and an unknown option is a usage error" {
    check() {
        [[ $($1 --help) == *"usage: ${1%% *}"* ]]
        [[ $($1 --version) =~ \(peck\)\ [0-9]+\.[0-9]+ ]]
        refuses 2 'unknown option --nonsense' "$1 --nonsense <good.peck"
    }
    each check everything
}

@test "help ends quietly when its reader has left, and fails when it cannot be written" {
    local reader unread
    mkfifo left
    exec {reader}<>left
    exec {unread}>left {reader}<&-
    check() {
        $1 --help 1>&"$unread" 2>said
        [ ! -s said ]
        refuses 1 'standard output: No space left' "$1 --help >/dev/full"
    }
    each check everything
    check monitor
}

@test "empty input and garbage are refused" {
    "$PYTHON" -c 'import random, sys; sys.stdout.buffer.write(random.Random(1).randbytes(9999))' >noise
    check() {
        refuses 1 empty ": | $1 $(to kept.peck "$1")"
        refuses 1 'standard input' "$1 $(to kept.peck "$1") <noise"
        refuses 1 'standard input' "cat <(head -c 2000 good.peck) noise | $1 $(to kept.peck "$1")"
        unharmed
    }
    each check
}

@test "a stream cut anywhere is truncated" {
    check() {
        for cut in 20 300 1000 2500 7777 $((size / 2)) $((size - 40)) $((size - 12)) $((size - 1)); do
            refuses 1 truncated "head -c $cut good.peck | $1 $(to kept.peck "$1")"
        done
        unharmed
    }
    each check
}

@test "an upstream error is said once, and fails the last stage" {
    check() {
        refuses 1 '^notch: .*truncated' "head -c 9000 good.peck | notch 50 | $1 $(to kept.peck "$1")"
        refuses 1 '^notch: HZ' "notch fifty <good.peck | $1 $(to kept.peck "$1")"
        unharmed
    }
    each check
}

@test "a newer format is refused" {
    { head -c 6 good.peck && printf '\143' && tail -c +8 good.peck; } >newer.peck
    check() {
        refuses 1 'version 99.*upgrade' "$1 <newer.peck"
    }
    each check
}

@test "a full disk is an error, and harms no file" {
    check() {
        refuses 1 'No space left' "$1 <good.peck >/dev/full"
        refuses 1 'too large' "ulimit -f 1; $1 $(to kept.peck "$1") <good.peck"
        unharmed
    }
    each check everything
}

@test "a closed output ends the program quietly" {
    check() {
        mkfifo gone
        # shellcheck disable=SC2094 # the reader is opened only to be closed
        $1 <good.peck 5<>gone >gone 5<&- 2>said
        [ ! -s said ]
        rm gone
    }
    each check everything
}

@test "an output that is also the input is refused" {
    check() {
        refuses 2 'also an input' "$1 -i good.peck $(to ./good.peck "$1")"
        cmp good.peck "$BATS_FILE_TMPDIR/good.peck"
    }
    each check
}

@test "SIGTERM, or a second SIGINT, ends a waiting program and leaves no file" {
    mkfifo slow
    interrupt() {
        signal INT program 2>/dev/null || true
        stopped program
    }
    check() {
        for how in TERM INT; do
            exec 5<>slow
            # shellcheck disable=SC2046,SC2086 # several words
            start program $1 -i slow $(to kept.peck "$1")
            head -c 150000 good.peck >&5
            if [ "$how" = TERM ]; then signal TERM program; else eventually interrupt; fi
            eventually stopped program
            # shellcheck disable=SC2154 # links.bash keeps it
            if wait "${started[program]}"; then false; fi
            exec 5<&-
            unharmed
        done
    }
    each check
}

@test "SIGINT or SIGTERM ends a simulation and leaves no file" {
    writing() {
        [ -n "$(find . -name '.kept.peck.*' -size +0)" ]
    }
    check() {
        for how in TERM INT; do
            # shellcheck disable=SC2086 # several words
            start program $1 --runs 1000000 -o kept.peck
            eventually writing
            signal "$how" program
            eventually stopped program
            # shellcheck disable=SC2154 # links.bash keeps it
            if wait "${started[program]}"; then false; fi
            unharmed
        done
    }
    each check simulations
}

@test "a locale with a decimal comma changes nothing" {
    [ -e /usr/share/i18n/locales/de_DE ] || skip "the package locales is not installed"
    localedef -i de_DE -f UTF-8 ./de_DE.UTF-8
    german=(env "LOCPATH=$PWD" LC_ALL=de_DE.UTF-8)
    [ "$("${german[@]}" printf %.1f 1)" = 1,0 ]
    check() {
        # shellcheck disable=SC2086 # several words
        cmp <($1 <good.peck) <("${german[@]}" $1 <good.peck)
    }
    each check everything
}

# works COMMAND CASE: on that stream from awkward.py it succeeds, and a stream it writes is whole.
works() {
    $1 <"$BATS_FILE_TMPDIR/$2.peck" >"$2.out" 2>said &&
        { [[ $1 == @(frames|plot-export) ]] || frames --check "$2.out"; }
}

# copes COMMAND CASE...: on each, it either works or says in one line why it cannot.
copes() {
    local case
    for case in "${@:2}"; do
        echo "$case"
        works "$1" "$case" ||
            refuses 1 "^${1%% *}: " "$1 <'$BATS_FILE_TMPDIR/$case.peck'"
    done
}

@test "NaN and infinity in samples stop no program, and poison none of the signal that follows" {
    check() {
        works "$1" clean
        works "$1" bad-samples
        [[ $1 == @(frames|plot-export) ]] || "$PYTHON" -m awkward recovered clean.out bad-samples.out
    }
    each check
}

@test "flat channels stop no program" {
    check() {
        works "$1" flat
    }
    each check
}

@test "NaN, infinity and extremes in a table give a result, or a reason" {
    check() {
        copes "$1" nan-cells infinite-cells huge-cells
    }
    each check
}

@test "tables with no rows, one row or nothing but missing values give a result, or a reason" {
    check() {
        copes "$1" no-rows one-row all-missing
    }
    each check
}

@test "no stage replaces a file that an earlier stage read, under any name" {
    simulate bandit --trials 20 --channels 1 --files day
    acquire day1.ns3 | plot-export -o raw.edf
    acquire day1.csv -o saved.peck
    ln day1.csv hard.csv
    ln -s day1.csv soft.csv
    sums=$(md5sum day1.csv raw.edf saved.peck)
    for pipeline in 'acquire day1.csv | qlearn | plot-export -o day1.csv' \
        'acquire soft.csv | derive x=1 | plot-export -o new.csv -o hard.csv' \
        'acquire <day1.csv | acquire | plot-export -o soft.csv' \
        'acquire --concat <(acquire day1.csv) | plot-export >>day1.csv' \
        'acquire raw.edf | downsample 500 | plot-export -o raw.edf' \
        'derive -i saved.peck x=1 | derive y=1 -o ./saved.peck'; do
        refuses 2 'is also an input of this pipeline' "$pipeline"
    done
    [ "$(md5sum day1.csv raw.edf saved.peck)" = "$sums" ]
    mkdir elsewhere && cp day1.csv elsewhere
    (cd elsewhere && acquire day1.csv -o saved.peck)
    cmp saved.peck elsewhere/saved.peck
}
