#!/bin/bash
# Dopamine in a mouse's nucleus accumbens at a reward cue, by fibre photometry
# (Thomas Akam; ThomasAkam/photometry_preprocessing). Writes two figures and their tables.
# usage: dopamine.sh m53_NAc_L-2019-11-24-093939.ppd reward_cue_times.npy [FORMAT]
set -euo pipefail
format=${3:-svg}

# analog_1 is the dopamine sensor, and analog_2 a control that sees only movement and bleaching.
# dF/F needs the true brightness, so slow drift is removed after it.
acquire "$1" "$2" --columns cue_time | derive 'trial = row()' |
    bandpass --high 10 --order 2 --zero-phase |
    reref --dff --reference analog_2 | bandpass --low 0.01 --order 2 --zero-phase |
    epoch --at cue_time --window -1,4 --every 0.05 --baseline-window -1,0 -o cues.peck

plot-export -i cues.peck -t reference_fits -o control.csv
labels=(--x-label 'Time from cue (s)' --x-line 0)
summarize -i cues.peck -t epochs --y amplitude --by lag -o response.peck
plot-export -i response.peck -o response.csv
plot-export -i response.peck --plot evoked "${labels[@]}" --y-label 'dF/F (%)' \
    --title 'Dopamine at the reward cue, mean and SEM' -o "response.$format"
plot-export -i cues.peck --plot trials "${labels[@]}" --z-label 'dF/F (%)' \
    --title 'Each cue' -o "trials.$format"
