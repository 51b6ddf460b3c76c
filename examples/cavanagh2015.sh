#!/bin/bash
# Fits the three-armed bandit of J. F. Cavanagh (OpenNeuro ds003458) from its BIDS events.
# usage: cavanagh2015.sh sub-*_events.tsv
set -euo pipefail

# The arms are the pictures X, Y and Z, which change places: after the event
# "Stimulus (Left, Right, Up): Z,X,Y", the event "Response: Up" chooses Y.
# A missed trial has no response and the feedback "Null", and keeps its row.
acquire "$@" |
    trials -t trials --by sub --start "trial_type == 'Fixation'" \
        "layout = trial_type when trial_type like 'Stimulus*'" \
        "side = word(trial_type, 2) when trial_type like 'Response*'" \
        "reward = trial_type like '*Win*' when trial_type like 'Feedback [WL]*'" |
    derive "choice = word(layout, if(side == 'Left', -3, if(side == 'Right', -2, -1)))" |
    qlearn --by sub --arms X,Y,Z |
    plot-export
