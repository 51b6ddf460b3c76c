#!/bin/bash
# Fits each grackle's first learning of a colour (Logan and others 2023; corinalogan/grackles).
# usage: grackles.sh g_flexmanip_data_reverseraw.csv
set -euo pipefail

# Only the correct tube holds food, so one column is both choice and reward. A miss is -1, or once
# a bare dash. A bird that made too few choices gets a flagged row. The empty tube's value stays
# at 0, so no outcome is worse than expected: alpha_neg and the bias are flagged as undetermined.
acquire "$1" |
    qlearn --where 'Reversal == 0' --by ID \
        --choice CorrectChoice --reward CorrectChoice --missed -1,- --correct 1 |
    plot-export
