#!/usr/bin/env bats

load common

check() {
    "$PYTHON" -m check_coupling "$@"
}

@test "coherence over a whole signal matches SciPy, and its phase gives the delay" {
    check whole_signal
}

@test "coherence, PLV and wPLI across trials match their definitions" {
    check across_trials
}

@test "so do they and ITC at each lag, on MNE's wavelets" {
    check with_lags
}

@test "a window gives the same when it slides and as columns of a trial" {
    check within_windows
}

@test "sliding measures are the same live, and for any block size" {
    check live
}

@test "a pair of groups is the mean of their pairs of channels" {
    check groups
}

@test "a bad trial is left out of its group, and a small group has a reason" {
    check reasons
}

@test "conditions of unequal size do not differ in noise" {
    check unequal_groups
}

@test "Tort's index matches its closed form" {
    check tort_index
}

@test "a comodulogram peaks at the coupled bands, in the coupled channel" {
    check comodulogram
}

@test "pac of independent noise is rarely significant" {
    check error_rate
}

@test "finds the coupling of hippocampus and entorhinal cortex" {
    need_data
    acquire --join --rate 1250 "$PECK_DATA"/recordings/npy/{ca1,ec3}.npy -o rat.peck
    measured() { coupling -i rat.peck --measure "$@" | plot-export | column "$1"; }
    near "$(measured coherence --method welch --band x=8,8)" 0.948 0.005
    near "$(measured coherence --method welch --band x=16,16)" 0.588 0.005
    near "$(measured coherence --method welch --band x=40,40)" 0.055 0.005
    near "$(measured plv --method hilbert --band theta=6,10)" 0.976 0.01
    near "$(measured pac --pairs ca1:ca1 --phase 6,10 --amplitude 60,100)" 0.00103 0.0001
}

@test "results do not depend on the number of threads" {
    simulate bandit --lfp --trials 6 --channels 20 --rate 500 -o day.peck
    measure=(coupling -i day.peck --at iti_time --window '2,3')
    cmp <(PECK_THREADS=1 "${measure[@]}") <(PECK_THREADS=3 "${measure[@]}")
}

@test "refuses options that do not fit together" {
    refuses 2 'not one of' 'coupling --measure granger'
    refuses 2 'goes alone' 'coupling --measure plv,pac'
    refuses 2 'across trials' 'coupling --measure itc'
    refuses 2 'across trials' 'coupling --every 1 --by reward'
    refuses 2 'needs --at' 'coupling --per-trial'
    refuses 2 'are for --measure pac' 'coupling --phase 4,8'
    refuses 2 'pac uses' 'coupling --measure pac --method welch'
    refuses 2 'LO < HI' 'coupling --measure pac --phase 8,4'
    refuses 2 'centred on 6 Hz' 'coupling --measure pac --phase 4,8 --phase 5,7'
    refuses 2 'over 256 bands' 'coupling --measure pac --phase 1,9,1e-9'
}

@test "refuses what the input cannot give" {
    simulate bandit --lfp --trials 2 --channels 2 --rate 500 -o day.peck
    refuses 1 "no channel 'x'" 'coupling -i day.peck --pairs ch1:x'
    refuses 2 'not a pair' 'coupling -i day.peck --pairs ch1'
    refuses 2 'given twice' 'coupling -i day.peck --pairs ch1:ch2,CH1:ch2'
    refuses 1 'with itself' 'coupling -i day.peck --pairs ch1:ch1'
    refuses 1 'needs two' 'acquire day.peck --channels ch1 | coupling'
    refuses 1 'fully coupled' 'coupling -i day.peck --every 1 --method welch'
    refuses 0 'windows under 0.56 s' 'coupling -i day.peck --every 0.1'
    refuses 1 'amplitude 200,300 reaches' 'coupling -i day.peck --measure pac --amplitude 200,300'
    head -c 90000 /dev/urandom >wide.raw
    refuses 1 'over 100000 pairs' 'acquire wide.raw --raw int16 --channel-count 450 --rate 500 | coupling'
}
