#!/bin/bash
# Runs the behavioural half of the pigeon study on the mice of Trepka and others (2021), in this
# folder. usage: trepka2021.sh mice.csv [MAKE OPTION...]
set -euo pipefail

echo subject,trials >sessions.csv
acquire "$1" | summarize --by animal --y r | plot-export --columns animal --format nul |
    while IFS= read -r -d '' animal; do
        acquire "$1" | plot-export --where "animal == '$animal'" -o "$animal.csv"
        echo "$animal,$animal.csv" >>sessions.csv
    done

# The better side, hr_side, changes many times in a session, so the pigeons' TASK does not apply.
make -j "$(nproc)" -f "$(dirname "$0")/../pipelines/pigeon.mk" TITLE='Learning-rate bias in mice' \
    CHOICE=c REWARD=r PLUS=1 MINUS=-1 BEST_COLUMN=hr_side TASK= "${@:2}"
