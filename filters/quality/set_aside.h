/* Passes the signal on with its bad channels made auxiliary. Until they are known, it waits. */
#pragma once

#include "quality/verdicts.h"
#include "stream/stage.h"

/* `out` is the signal to write, and lasts as long as the process. */
void set_aside_start(Signal *out);
CHECKED bool set_aside_block(Stage *stage, const Block *block, Error *err);
CHECKED bool set_aside_gap(Stage *stage, const char *reason, Error *err);
/* The first verdicts decide, and let the signal go. */
CHECKED bool set_aside_decide(Stage *stage, const Verdict *verdicts, Error *err);
