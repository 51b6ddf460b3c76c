#!/bin/bash
# The P300 to rare pictures, recorded with a Muse headband (NeuroTechX/eeg-notebooks_v0.1).
# usage: oddball.sh muse_p300.csv FOLDER
set -euo pipefail
mkdir -p "$2"

# Marker 2 is a rare target. A filter that runs both ways leaves latencies alone, and blinks are
# rejected by their size.
acquire "$1" --rate 256 --channels TP9,TP10 | bandpass --low 1 --high 20 --zero-phase |
    derive -t events "picture=if(label == 2, 'rare', 'common')" |
    epoch -t events --at time --window -0.1,0.6 --baseline-window -0.1,0 |
    reject -t epochs --peak-to-peak 100 -o "$2/epochs.peck"

# The reference is on the forehead, so the P300 is negative behind the ears.
summarize -i "$2/epochs.peck" -t epochs --y amplitude --by picture,channel,lag |
    plot-export --plot evoked --y-label 'Amplitude (uV)' -o "$2/evoked.svg"

# When do the two differ? The pictures came in random order, so trials may be shuffled.
contrast -i "$2/epochs.peck" -t epochs --y amplitude --between picture --levels rare,common \
    --independent | derive -t clusters --where 'p < 0.05' | plot-export -t clusters
