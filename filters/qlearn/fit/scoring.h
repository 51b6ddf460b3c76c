/* Fisher's method of scoring, with a separate descent in each lane. It is rough, in single
 * precision, and so finds where minima lie and how wide they are, but gives no estimate. */
#pragma once

#include "qlearn/fit/objective.h"

typedef struct {
    const Objective *objective;
    Probe here; /* the lowest point of each descent */
    Probe next;
    Lanes held_axis; /* the number of one that stays where it started; -1 for none */
    Lanes radius;    /* of the longest step that is trusted */
    Lanes length;    /* of the step from here to next */
    Lanes gain;      /* that the step is expected to make */
} Scoring;

/* Every lane must be started before the first step. No axis is then held. */
void scoring_start(Scoring *scoring, size_t lane, const Coordinates *position);
/* Tries each lane's step, and plans the next. */
void scoring_step(Scoring *scoring);
