#!/bin/bash
# Fits the three-armed reversal task of Zorowitz and others (2023; nivlab/sciops).
# usage: zorowitz2023.sh data.csv
set -euo pipefail

# The column `block` marks reversals, which nobody was told of, so it must not reset the values.
# Ninety trials say little about one person, so the priors come from the whole cohort.
acquire "$1" |
    qlearn --by subject --arms 0,1,2 --reward outcome --correct correct \
        --with stickiness --prior cohort |
    plot-export
