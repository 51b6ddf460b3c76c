#!/bin/bash
# Fits each person in the placebo study of Turi and others (2017; ihrke/2016-placebo-tdcs-study).
# usage: turi2017.sh placebo_tdcs_learn.csv
set -euo pipefail

# Three pairs of symbols are interleaved, and each condition has new ones. ACC says whether the
# better symbol was chosen, so it serves as the choice. A miss is -1, whatever its reward cell says.
acquire "$1" |
    qlearn --by Participant --reset condition --context pair \
        --choice ACC --missed -1 --correct 1 --folds 5 |
    plot-export
