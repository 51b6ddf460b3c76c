/* Hetlearn: sublearners with fixed rates a_i, which vote by their recent squared errors e_i.
 *
 *     w_i proportional to 1 / e_i      estimate = sum w_i v_i      learning rate = sum w_i a_i
 *
 * Its parameters are the rates and then tau, and its details are the weights. */
#pragma once

#include "learn/tracking/tracker.h"

enum { MAX_SUBLEARNERS = 1000 };

/* The best is the sublearner with the least error alone, or the first of equals. */
typedef enum { READOUT_VOTE, READOUT_BEST } Readout;

Tracker hetlearn_tracker(const double *rates_and_tau, size_t rate_count, Readout readout);
