#!/usr/bin/env bats

load common

check() {
    "$PYTHON" "$PECK_ROOT/tests/python/check_formats.py" "$@"
}

@test "Open Ephys 0.4 and 0.6 give samples, edges and messages, from any member" {
    check open_ephys_versions
}

@test "Open Ephys streams and events are brought to the clock of the signal" {
    check open_ephys_clocks
}

@test "a crashed Open Ephys recording is read by the sizes of its files" {
    check open_ephys_crash
}

@test "SpikeGLX gains follow the probe, the band and the saved channels" {
    check spikeglx_gains
}

@test "SpikeGLX triggers are joined, and digital words give their edges" {
    check spikeglx_triggers
}

@test "a SpikeGLX card is brought to the probe's clock by the sync pulses" {
    check spikeglx_clocks
}

@test "BrainVision gives the same values in every layout, and those of MNE" {
    check brainvision_layouts
}

@test "BrainVision markers are events, and renamed or cut files are understood" {
    check brainvision_markers_and_members
}

@test "NumPy arrays of any type of number are read either way round" {
    check numpy_arrays
}

@test "PTP time stamps give the true rate, and a gap only where time jumps" {
    check ptp
}

@test "XDF follows clock offsets through jitter, losses and a restart" {
    check xdf_clocks
}

@test "an XDF stream whose rate changes stays near its time stamps" {
    check xdf_changes_of_rate
}

@test "a damaged XDF file gives what can be read, and a warning" {
    check xdf_damage
}

@test "a rate, gain or time that overflows is refused" {
    check overflows
}

@test "NWB series are scaled and timed, however they are stored" {
    check nwb_series
}

@test "NWB chunks that gzip packed are read, or refused if damaged" {
    check nwb_gzip
}

@test "NWB trials become a table" {
    check nwb_trials
}

@test "NWB from plot-export is read back, with its gaps, events and trials" {
    check exports
}

@test "a header that promises more than its file holds costs no memory" {
    check promises
}

@test "--from and --to give exactly that part of every kind of source" {
    check time_ranges
}

@test "--from, --to and --info do not read the other samples" {
    check seeking
}

@test "--stream chooses among the rates of EDF and of saved streams" {
    check streams_by_rate
}

@test "--info says what each source holds" {
    check info
}

@test "the public recordings give what Neo, MNE, pyxdf, NumPy and h5py read" {
    need_data
    check public_recordings
}

@test "a run loads no large library for a format that it does not read" {
    printf 'x\n1\n' >t.csv
    LD_DEBUG=files acquire t.csv 2>loaded >/dev/null
    grep -q 'libc\.so' loaded
    run ! grep -E 'matio|hdf5' loaded
}

@test "a range that ends before it starts is refused" {
    refuses 2 'earlier than --to' 'acquire --from 2 --to 1 absent'
}

@test "--info writes nothing but text, even when it fails" {
    run -1 --separate-stderr acquire --info absent.edf
    [ -z "$output" ]
}

@test "a file that is plainly something else is refused by its name" {
    printf 'version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n' >day.edf
    refuses 1 'day.edf is a Git LFS pointer; .*git lfs pull' 'acquire day.edf'
    refuses 1 'Git LFS pointer' 'acquire --raw int16 --channel-count 1 --rate 100 day.edf'
    printf '/annex/objects/MD5E-s12345--4d7a.edf\n' >day.edf
    refuses 1 'git-annex pointer' 'acquire day.edf'
    printf '######## Neuralynx Data File Header\r\n## Time Opened\r\n' >Events.nev
    refuses 1 'Neuralynx recording; .*convert' 'acquire Events.nev'
    printf '\002\047\221\306\003\000\000\000' >renamed
    refuses 1 'Intan recording' 'acquire renamed'
    printf 'PLEX\152\000\000\000' >day.plx
    refuses 1 'Plexon recording' 'acquire day.plx'
    mkdir block
    printf '\000\001\002\003' >block/day.Tev
    refuses 1 'block/day.Tev is a TDT recording' 'acquire block/day.Tev'
    refuses 1 'block is a TDT recording' 'acquire block'
    printf 'choice\n1\n' | tee text.tev | acquire | plot-export --format mat -o day.set
    refuses 1 'EEGLAB data set; .*export' 'acquire day.set'
    [ "$(acquire text.tev | plot-export | column choice)" = 1 ]
    acquire --help | grep -q BrainVision
    plot-export --help | grep -q 'edf, nwb'
}
