/* The lines that are done on each trial: assignments, and those with a ~. */
#pragma once

#include "model/language/scope.h"

/* What the lines give, beyond the scope's symbols. */
typedef struct {
    Recurrence *recurrence;
    Node scored;      /* the truth that the trial is to be scored */
    Nodes forecasts;  /* outputs, from which the Scores' indices count */
    bool took_habits; /* a softmax of the choice was there for --with to change */
} TrialLines;

/* Whether it is a habit's change to the softmax, which is done there and not in its turn. */
bool line_is_deferred(const Statement *statement);
void line_assign(Scope *scope, const Statement *statement);
void line_score(Scope *scope, const Statement *statement, TrialLines *lines);
