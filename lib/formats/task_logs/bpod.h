/* The SessionData of Bpod, as AddTrialEvents lays it out. RawEvents.Trial{n}.States has a row of
 * start and end for each visit to a state, or NaNs, and RawEvents.Trial{n}.Events has each event's
 * times. Those count from the trial's start, which is TrialStartTimestamp(n). */
#pragma once

#include "formats/held_tables.h"
#include "formats/matlab/variable.h"

/* The path of the structure that is a session; NULL if there is none. */
const char *bpod_find(const Variables *arrays);
/* Makes the tables `trials` and `events`. Errors do not name the file. */
CHECKED bool bpod_read(HeldTables *held, const Variables *arrays, const char *session, Error *err);
