#!/usr/bin/env bats
# Fibre photometry, from a real pyPhotometry file to the response at a cue.

load common

@test "the fitted control and the response at the cue are SciPy's" {
    need_data
    "$PYTHON" -m check_dopamine response "$PECK_DATA/recordings/photometry"
}

@test "the example study gives SciPy's dF/F, and draws it" {
    need_data
    data=$PECK_DATA/recordings/photometry
    "$PECK_ROOT/examples/dopamine.sh" "$data"/m53*.ppd "$data/reward_cue_times.npy"
    "$PYTHON" -m check_dopamine example "$data"
    grep -q 'Time from cue' response.svg
    grep -q 'Each cue' trials.svg
}
