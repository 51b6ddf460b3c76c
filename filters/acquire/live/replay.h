/* A finished recording, given out at the pace at which it was made. */
#pragma once

#include "formats/reader.h"
#include "stream/stage.h"

/* Takes over `source`. The result is live, runs `speed` times as fast as the recording did, and
 * closes at Ctrl-C. */
Reader *replay_open(Reader *source, double speed, Stage *stage);
