#!/usr/bin/env bats

load common

check() {
    "$PYTHON" "$PECK_ROOT/tests/python/check_align.py" "$1"
}

@test "times are right to 1 ms with 100 ppm of drift and 5% lost on each side, in 200 sessions" {
    check recovery
}

@test "stray pulses, heavy loss, fast drift and nearly even spacing are tolerated" {
    check hardship
}

@test "either side may start late, stop early or pause" {
    check partial_overlap
}

@test "the offsets and residuals are NumPy's least squares, and source times are unchanged" {
    check least_squares
}

@test "even spacing, a repeating pattern and both edges are refused as ambiguous" {
    check ambiguous
}

@test "pulses of unrelated sessions never match" {
    check unrelated
}

@test "heavy jitter, a jump, milliseconds and too few pulses are refused" {
    check poor
}

@test "each clock has its own fit, and rows find their clock after a reset" {
    check clocks
}

@test "--by fits a restarted task in parts" {
    check restarted_task
}

@test "saved or typed offsets are applied" {
    check applying
}

@test "a running fit converges" {
    check running
}

@test "a running fit does not depend on the order of arrival, and notices a jump" {
    check running_order
}

@test "once locked, a live row goes out at once" {
    check live
}

@test "the signal follows the rows, unchanged" {
    check signal_held
}

@test "power at aligned times is that at the true ones, in a session longer than the history" {
    simulate bandit --lfp --channels 2 --trials 100 --session-trials 100 -o day.peck
    power() {
        bandpower --window 0,0.5 --at "$1" | plot-export | column gamma_power
    }
    power outcome_time <day.peck >expected
    derive -i day.peck 'sent = 1234 + 1.0001 * iti_time' 'logged = 1234 + 1.0001 * outcome_time' \
        -o task.peck
    [ "$(grep -c . expected)" -gt 90 ]
    for mode in '' --running; do
        align -i task.peck --pulse sent --sync 'label == 1' --times logged ${mode:+"$mode"} |
            power logged_aligned >found
        # The table's times are rounded to 1 ms, which can move a window by a sample.
        paste -d, found expected |
            awk -F, '$1 + 0 < 0.99 * $2 || $1 + 0 > 1.01 * $2 { print; exit 1 }'
    done
}

@test "a pattern in --times converts each of its columns" {
    simulate bandit --lfp --trials 20 --channels 1 --rate 250 | derive 'sent = iti_time + 100' |
        align --pulse sent --sync 'label == 1' --times 's*t,*s_time' | plot-export >aligned
    head -1 aligned | grep sent_aligned | grep stimulus_time_aligned
    near "$(column sent_aligned <aligned | tail -1)" "$(column iti_time <aligned | tail -1)" 1e-3
}

@test "options that do not go together, and absent inputs, are refused" {
    simulate bandit --trials 20 -o alone.peck
    refuses 2 'give --pulse' 'align -i alone.peck'
    refuses 2 'uses no pulses' 'align -i alone.peck --offsets x --pulse y'
    refuses 2 'leave out --by' 'align -i alone.peck --pulse y --running --by run'
    refuses 1 "no other table 'events'" 'align -i alone.peck --pulse iti_time'
    refuses 1 "column 'choice', row 1" 'align -i alone.peck --pulse choice'
}
