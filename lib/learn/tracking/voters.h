/* Hetlearn as a tracker. Its parameters are the rates and then tau; its details, the weights. */
#pragma once

#include "learn/tracking/tracker.h"

enum { MAX_SUBLEARNERS = 1000 };

typedef enum { READOUT_VOTE, READOUT_BEST } Readout;

Tracker voters_tracker(const double *rates_and_tau, size_t rate_count, Readout readout);
