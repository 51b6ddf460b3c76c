#!/bin/bash
# Which learner best explains predictions in a world that jumps? The data are the helicopter task
# of Bruckner, Nassar, Li and Eppinger, github.com/rasmusbruckner/adaptivelearning_analysis.
# usage: helicopter.sh sub-*_behav.tsv
set -euo pipefail

# b_t predicts the outcome x_t. new_block is 1 on the first trial of a block, so its running sum
# numbers the blocks.
acquire --concat "$@" | derive --by subj_num 'block = cumsum(new_block)' |
    "$(dirname "$0")/compare_learners.sh" subj_num --reward x_t --fit b_t --reset block
