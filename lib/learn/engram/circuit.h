/* The mushroom-body model. engram(1) gives its equations, and says which are the paper's. */
#pragma once

#include "learn/engram/codes.h"

#include <stdbool.h>

/* A stimulus is one of these outcomes, or an odour numbered from FIRST_ODOUR. The first two are
 * also the channels in which errors arise. */
enum { REWARD, PUNISHMENT, FIRST_ODOUR, CHANNEL_COUNT = FIRST_ODOUR, NOTHING = MAX_STIMULI };
enum { MAX_ODOURS = MAX_STIMULI - FIRST_ODOUR };

typedef struct {
    size_t number;       /* in order of birth, from 1 */
    const char *context; /* of its birth */
    size_t channel;
    double valence; /* 1 or -1 */
    Pattern template;
    double fast;
    double slow;
    double activation; /* in the latest step */
} Engram;

/* Starts as {0}, with `codes` filled in. */
typedef struct {
    Pattern codes[MAX_STIMULI];
    Pattern transitions[MAX_STIMULI]; /* the rows of the matrix that predicts the next trace */
    Pattern trace;
    Engram *engrams;
    size_t count;
    size_t capacity;
    size_t born;
} Circuit;

/* A trial's first odour, from which nothing is learned. */
void circuit_begin(Circuit *circuit, size_t odour);
/* Each later event. `competing` is whether SMP108 works; `context` describes the events so far. */
void circuit_step(Circuit *circuit, size_t stimulus, bool competing, const char *context);
/* Back to a naive fly with the same codes, which holds no memory that needs freeing. */
void circuit_forget(Circuit *circuit);

double engram_strength(const Engram *engram);
double circuit_value(const Circuit *circuit, size_t odour);
/* From -1 to 1, for a choice between odours with these values. Air has a value of 0. */
double preference_index(double value, double other_value);
