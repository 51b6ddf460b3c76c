#!/bin/bash
# Which learner best explains how people predict a drifting outcome? The data are experiment 1 of
# Piray and Daw (2024), github.com/payampiray/stovol-learning, as a table with a row a trial.
# usage: piray2024.sh exp1.csv
set -euo pipefail

# Each person puts a bucket where they expect a bag to fall, in four blocks that cross low and
# high volatility with low and high stochasticity. One set of parameters serves all four blocks.
acquire "$1" | "$(dirname "$0")/compare_learners.sh" subject --reward bag --fit bucket --reset block
