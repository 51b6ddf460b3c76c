/* Saves what can be saved of a stream that was cut, as by a crash. */
#pragma once

#include "stream/stage.h"

/* Writes the frames that follow `opening`, up to the first fault, as the stage's own streams, so
 * that closing its outlet ends them. Warns of the fault. */
CHECKED bool recover_stream(Stage *stage, const Frame *opening, Error *err);
