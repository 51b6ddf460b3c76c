#!/usr/bin/env bats

load common

check() {
    "$PYTHON" -m check_bandpower "$@"
}

@test "matches MNE's wavelets for trials and their baselines" {
    check trials
}

@test "matches MNE for wide, single and fractional bands, up to Nyquist" {
    check odd_bands
}

@test "stays accurate beside a huge artefact" {
    check beside_artefact
}

@test "every method gives the density of white noise" {
    check white_noise
}

@test "--method welch matches SciPy" {
    check welch
}

@test "--method hilbert matches SciPy's FIR filter and Hilbert transform" {
    check hilbert
}

@test "--method causal matches SciPy's Butterworth filter, squared" {
    check causal 3
    check causal 5
}

@test "--every matches MNE, and is missing exactly where wavelets pass an edge" {
    check sliding
}

@test "time-frequency maps by channel match MNE" {
    check maps
}

@test "fine maps match MNE, for any --cycles" {
    check fine_maps
}

@test "--method multitaper matches MNE" {
    check multitaper
}

@test "--group gives the mean power of an area's channels" {
    check groups
}

@test "auxiliary channels do not count" {
    check auxiliary
}

@test "every row is kept, with a reason where it has no value" {
    check reasons
}

@test "NaN and infinity blank only the windows that reach them" {
    check bad_samples
}

@test "a held value blanks only its channel, in the windows that reach it" {
    check held_values
}

@test "a flat signal has no power and no ratio" {
    check flat
}

@test "a row that comes too late is an error, unless the stream is live" {
    check late_rows
}

@test "a stream may be joined in the middle of a stretch" {
    check joined_late
}

@test "noise is 0 dB from its baseline, whatever their lengths" {
    check unbiased_decibels
}

@test "a response does not raise a baseline that ends at the event" {
    check baseline_before_burst
}

@test "says when nothing could be measured" {
    refuses 0 "no row has any power.*'edge'" \
        'simulate bandit --lfp --trials 2 | bandpower --at outcome_time --window 0,500'
    refuses 0 'no window fits' 'simulate bandit --lfp --trials 1 | bandpower --every 60'
}

@test "warns of a band that a filter has removed" {
    simulate bandit --lfp --trials 3 --rate 1000 | bandpass --low 10 | bandpass --high 30 -o narrow.peck
    measure='bandpower -i narrow.peck --at outcome_time --window 0,0.5'
    refuses 0 'theta=5,8 measures what is left after bandpass --low 10' "$measure"
    refuses 0 'gamma=31,80 .* bandpass --high 30' "$measure --band gamma=31,80"
    [ -z "$($measure --band beta=13,30 2>&1 >/dev/null)" ]
}

@test "warns of times that are in minutes, or count from each trial's start" {
    simulate bandit --trials 30 --channels 1 --rate 1000 --files day
    for wrong in 'outcome_time / 60' 'outcome_time - stimulus_time'; do
        refuses 0 'when never passes .* must be in seconds' "acquire day1.ns2 day1.csv |
            derive 'when = $wrong' | bandpower --at when --window 0,0.5 --band gamma=31,80"
    done
    [ -z "$(acquire day1.ns2 day1.csv | bandpower --at outcome_time --window 0,0.5 2>&1 >/dev/null)" ]
}

@test "channels with different units are measured only apart" {
    need_data
    acquire "$PECK_DATA/recordings/edf/short_psg.edf" --stream 1Hz \
        --channels 'Resp oro-nasal,EMG submental,Temp rectal' -o night.peck
    slow='bandpower --every 100 --method welch --resolution 0.1 --band slow=0.1,0.4 -i night.peck'
    refuses 1 "EMG submental is in 'uV'" "$slow"
    [ "$($slow --per-channel | plot-export | grep -c 'Temp rectal')" -eq 3 ]
}

@test "results come out with the stated delay" {
    check delays
}

@test "sliding power does not depend on block size" {
    check block_sizes
}

@test "the main pipeline does not depend on block size" {
    simulate bandit --lfp --trials 4 --channels 5 --files day
    for block in 1 37 1000; do
        acquire day*.ns* day*.csv --block "$block" | downsample 1000 | bandpass --low 1 | notch 50 |
            bandpower --at outcome_time --window 0,0.5 --baseline iti_time --baseline-window 3,3.5 |
            plot-export -o "by$block.tsv"
    done
    cmp by1.tsv by37.tsv
    cmp by1.tsv by1000.tsv
    [ "$(grep -c "ok$" by1.tsv)" -eq 4 ]
}

@test "alpha rises when the eyes close" {
    need_data
    printf 't\n5\n' >rest.csv
    alpha() {
        acquire "$PECK_DATA/recordings/edf/$1" rest.csv --channels O1 |
            bandpower --at t --window 0,50 --band alpha=8,13 | plot-export | column alpha_power
    }
    near "$(alpha S001R01.edf)" 56.09 0.01
    near "$(alpha S001R02.edf)" 606.1 0.1
}

@test "locks to the events of a real recording" {
    need_data
    acquire "$PECK_DATA/recordings/edf/S001R03.edf" --channels C3 |
        bandpower -t events --at time --window 0.5,3.5 --band mu=8,13 | plot-export -o mu.csv
    [ "$(column mu_power <mu.csv | sed -n 2,5p | xargs printf '%.2f ')" = '25.81 31.05 36.59 49.63 ' ]
}

@test "finds the flicker frequencies of a real recording" {
    need_data
    check stimulus_peaks "$PECK_DATA/recordings/csv/muse_ssvep.csv"
}

@test "--keep-signal and --prefix let two measurements share a pipe" {
    simulate bandit --lfp --trials 2 --channels 3 --rate 1000 -o day.peck
    bandpower --at outcome_time --window 0,1 --keep-signal -i day.peck |
        bandpower --at outcome_time --window 0,1 --prefix again_ | plot-export -o both.csv
    diff <(column gamma_power <both.csv) <(column again_gamma_power <both.csv)
    refuses 1 theta_power 'bandpower --at outcome_time --window 0,1 --keep-signal -i day.peck |
        bandpower --at outcome_time --window 0,1'
}

@test "refuses options that do not fit together" {
    refuses 2 'say when' bandpower
    refuses 2 'needs --window' 'bandpower --at t'
    refuses 2 'needs --baseline-window' 'bandpower --at t --window 0,1 --baseline b'
    refuses 2 'not both' 'bandpower --every 1 --group a=x --per-channel'
    refuses 2 'is for --method' 'bandpower --every 1 --cycles 3 --method welch'
    refuses 2 'is for --method' 'bandpower --every 1 --bandwidth 3'
    refuses 2 'needs both' 'bandpower --every 1 --width 3'
    refuses 2 'LO <= HI' 'bandpower --every 1 --band x=9,8'
    refuses 2 'two bands' 'bandpower --every 1 --band x=1,2 --band x=3,4'
    refuses 2 'not both' 'bandpower --every 1 --band x=1,2 --spectrum 1,9'
    refuses 2 'must fit' 'bandpower --at t --window 0,1 --every 2'
}

@test "refuses what the input cannot give" {
    simulate bandit --lfp --trials 2 --channels 3 --rate 1000 -o day.peck
    refuses 1 'x=400,501 reaches' 'bandpower --every 1 --band x=400,501 -i day.peck'
    refuses 1 'outcome_time' 'bandpower --at when --window 0,1 -i day.peck'
    refuses 1 'row 1' 'bandpower --at choice --window 0,1 -i day.peck'
    refuses 1 'no bin from 5 to 8 Hz' 'bandpower --every 0.1 --method welch -i day.peck'
    refuses 1 "no channel 'x'" 'bandpower --every 1 --group a=x -i day.peck'
    refuses 1 'at least 1 Hz' 'bandpower --every 1 --method multitaper --bandwidth 0.5 -i day.peck'
    refuses 1 'over all frequencies' 'bandpower --every 0.01 --method multitaper -i day.peck'
    refuses 1 'less than a sample' 'bandpower --every 0.0001 -i day.peck'
    refuses 1 'more than fits' 'bandpower --every 1 --band x=1e-9,1 -i day.peck'
}

@test "results for each channel do not depend on the number of threads" {
    simulate bandit --lfp --trials 1 --channels 50 --rate 500 -o day.peck
    cmp <(PECK_THREADS=1 bandpower -i day.peck --every 0.5 --per-channel) \
        <(PECK_THREADS=3 bandpower -i day.peck --every 0.5 --per-channel)
}
