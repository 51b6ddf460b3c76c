#!/bin/bash
# The evoked potential to a cue to move one fist (Schalk and others; PhysioNet's motor movement set).
# usage: evoked.sh S001R03.edf FOLDER
set -euo pipefail
mkdir -p "$2"

# T1 and T2 cue the left and the right fist, and T0 is rest.
acquire "$1" --channels Cz |
    epoch -t events --where "label != 'T0'" --at time --window -0.2,0.8 \
        --baseline-window -0.2,0 -o "$2/epochs.peck"
summarize -i "$2/epochs.peck" -t epochs --y amplitude --by lag -o "$2/mean.peck"

# With only 15 trials, look at each before believing their mean: one has a large artefact.
plot-export -i "$2/mean.peck" --plot evoked --title 'Cz after the cue' -o "$2/evoked.svg"
plot-export -i "$2/epochs.peck" --plot trials --y time --title 'Each trial' -o "$2/trials.svg"

# The highest point after the cue.
derive -i "$2/mean.peck" -t summary --where 'lag >= 0' | plot-export --columns amplitude_mean,lag |
    sort -g | tail -n 1
