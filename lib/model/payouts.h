/* What a task would have paid for choices that the subject did not make, judged from those that it
 * did: an arm pays what it paid the subject, in the same circumstances, at about that time. */
#pragma once

#include "model/model.h"
#include "model/trials.h"

#include <gsl/gsl_rng.h>

typedef struct {
    size_t trial;
    double reward;
} Payout;

typedef struct {
    Payout *items; /* in order of time */
    size_t count;
    size_t capacity;
    size_t reach; /* how many on each side of a trial count as being at about that time */
} PayoutPool;

/* There is a pool for each context, episode, and combination of the fields that belong to sets.
 * Where the correct arm is known to change, a choice counts only as correct or not. */
typedef struct {
    const Model *model;
    const Trials *real;
    Dictionary keys;
    PayoutPool *pools;
    size_t capacity;
    bool correct_changes;
} Payouts;

/* Borrows both. */
Payouts payouts_of(const Model *model, const Trials *real);
void payouts_free(Payouts *payouts);

/* `fields` are those of trial `t`, with responses of their own. Gives them their outcomes, wherever
 * the real trial had one. A model without both a choice and a reward keeps the real ones. */
void payouts_settle(const Payouts *payouts, size_t t, double *fields, gsl_rng *rng);
