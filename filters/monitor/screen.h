/* The rigs as lines of text on standard output. */
#pragma once

#include "monitor/rig_state.h"

/* Redraws a terminal, and adds to anything else. Skips its turn if the reader has stalled. */
CHECKED bool screen_print(const Rigs *rigs, Error *err);
