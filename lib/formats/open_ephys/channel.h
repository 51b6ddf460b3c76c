/* What the name of an Open Ephys channel tells, in a recording and live alike. */
#pragma once

#include "stream/signal.h"

/* With the unit of the program's own values, and a gain of 1. `is_input` is for one that is known
 * not to come from a headstage. */
Channel open_ephys_channel(const char *name, bool is_input);
