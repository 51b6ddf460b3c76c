/* The search for an objective's lowest minimum, by descents from starts that are spread evenly over
 * the likely values. It uses no random numbers. */
#pragma once

#include "qlearn/fit/objective.h"

enum { MAX_MINIMA = 24 };

/* Starts as {0}. */
typedef struct {
    size_t count;
    Visit minima[MAX_MINIMA]; /* the lowest first; those that could be the lowest are exact */

    /* The points on the way that were nearly as low: each a cost, and then a position. */
    double *trail;
    size_t trail_size;
    size_t trail_capacity;
} Search;

/* How far above the lowest minimum the trail is kept. */
#define TRAIL_HEIGHT 2.0

/* It finds no minimum if the model breaks down at every start. */
void search_run(Search *search, const Objective *objective);
void search_free(Search *search);
