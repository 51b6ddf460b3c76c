#!/usr/bin/env bats
# The pipelines' defaults, on a session with 60 Hz mains and one noisy channel in eight.

load common

export PECK_BIN=$PECK_BUILD/bin

# Writes day1.ns2, day1.csv, and the gamma of the sound channels after the right notch.
spoilt_session() {
    simulate bandit --trials 20 --channels 8 --rate 1000 --mains 60 --artefacts 0 --files day
    "$PYTHON" - <<'END'
import numpy as np
header = int(np.fromfile("day1.ns2", "<u4", 1, offset=10)[0]) + 9
samples = np.memmap("day1.ns2", "<i2", offset=header).reshape(-1, 8)
samples[:, 2] = np.random.default_rng(0).normal(0, 4000, len(samples)).clip(-32000, 32000)
END
    acquire day1.ns2 day1.csv --channels ch1,ch2,ch4,ch5,ch6,ch7,ch8 | bandpass --low 1 | notch 60 |
        bandpower --at outcome_time --window 0,0.5 | plot-export | column gamma_power >expected
    [ "$(grep -c . expected)" -ge 15 ]
}

@test "pigeon.mk finds the mains, and leaves out and lists the noisy channel" {
    spoilt_session
    printf '%s\n' subject,recording,trials A,day1.ns2,day1.csv >sessions.csv
    make -f "$PECK_ROOT/pipelines/pigeon.mk" STAGES=2 STAGE_TRIALS=10 MAP= results/bad-channels.html
    [ "$(sed 1d results/bad-channels.csv | cut -d, -f1-4)" = A,1,ch3,noisy ]
    plot-export -i results/work/sessions/A.*.peck -t trials | column gamma_power | diff - expected
}

@test "live/analyse does the same" {
    spoilt_session
    acquire day1.ns2 day1.csv -o day.peck
    OUT=results "$PECK_ROOT/pipelines/live/analyse" A=day.peck 3>&-
    [ "$(column channel <results/A-bad-channels.csv | sort -u)" = ch3 ]
    column gamma_power <results/A-trials.csv | diff - expected
}
