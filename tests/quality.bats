#!/usr/bin/env bats

load common

check() {
    "$PYTHON" -m check_quality "$@"
}

@test "finds flat, clipped and broken channels, with NumPy's statistics" {
    check findings
}

@test "a thousandth of clipped samples passes, and no more" {
    check clipping_tolerance
}

@test "padding at the end is not a fault of the channels" {
    check padding
}

@test "finds noisy, dead and bridged channels" {
    check relative_faults
}

@test "flags no sound channel of real recordings, whole or live" {
    need_data
    faults() { plot-export --where 'role == "neural" && quality_status != "ok"' | sed 1d; }
    cd "$PECK_DATA/recordings"
    for recording in edf/S001R0[123].edf bdf/mne_test.bdf brainvision/mne/test{,_old*}.vhdr \
        brainvision/{mne-bids/*,neo/*int16}.vhdr openephys/{v0.4*,v0.6_npx_ttl} \
        spikeglx/NP2_with_sync; do
        found=$(acquire "$recording" | quality | faults)
        [ -z "$found" ] || { echo "$recording: $found" && false; }
    done
    found=$(acquire edf/S001R02.edf | quality --every 2 | faults)
    [ -z "$found" ]
    found=$(acquire csv/muse_p300.csv --rate 256 | quality --every 3 | faults)
    [ -z "$found" ]
}

@test "--set-aside leaves bad channels out of mean power, but not for a shared dropout" {
    check set_aside
}

@test "--every judges each interval by the same rules" {
    check every
}

@test "does not depend on block size" {
    "$PYTHON" -m check_filters blocks quality 1000
    "$PYTHON" -m check_filters blocks 'quality --every 2.5' 1000
}

@test "--keep-signal passes the signal on" {
    simulate bandit --lfp --trials 2 --channels 3 --rate 1000 -o day.peck
    cmp <(plot-export -i day.peck) <(quality --keep-signal -i day.peck | plot-export -s signal)
}

@test "qc.mk reports faults and mains, whatever the file is called" {
    name="day \$(shell touch harm) 'one'.csv"
    awk 'BEGIN {
        print "good,hum,dead,railed"
        for (i = 0; i < 10000; i++) {
            wave = sin(2 * 3.14159265 * 60 * i / 500)
            slow = 2 * sin(i / 50)
            print rand() "," rand() + wave ",0," (slow > 1 ? 1 : slow)
        }
    }' >"$name"
    qc() {
        make -f "$PECK_ROOT/pipelines/qc.mk" PECK_BIN="$PECK_BUILD/bin" RECORDING="$name" \
            OPTIONS='--rate 500' "$@"
    }
    qc
    [ "$(sed 1d qc-results/faults.csv | cut -d, -f1,2 | xargs)" = "dead,flat railed,clipped" ]
    # The tone's power of 1/2 spreads over 1.5 Hz, and that of the noise, 1/12, over 250 Hz.
    near "$(column mains_60 <qc-results/mains.csv | sed -n 2p)" 30 1.5
    near "$(column mains_60 <qc-results/mains.csv | sed -n 1p)" 0 2.5
    [ "$(grep -o '<figure' qc-results/report.html | wc -l)" -ge 2 ]
    [ ! -e harm ]
    qc --question
    touch -d tomorrow "$name"
    run ! qc --question
}
