#!/bin/bash
# Model-free learning rates, as Piray and Daw (2024) measure them: for each person and block, the
# slope of the next move of the bucket on the error that it has just made.
# usage: piray2024_rates.sh exp1.csv
set -euo pipefail

acquire "$1" |
    derive --by subject,block 'move = bucket - previous(bucket)' 'error = previous(bag - bucket)' |
    correlate --by subject,block --y move --x error --method pearson --independent |
    plot-export --columns subject,block,slope
