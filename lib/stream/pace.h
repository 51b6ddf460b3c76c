/* Holds a source back to the speed of a real recording. */
#pragma once

#include "stream/stage.h"

/* Seconds on a clock that never steps. */
double pace_now(void);

/* Flushes the output and waits until pace_now reaches `due`, or until Ctrl-C. */
CHECKED bool pace_wait(Stage *stage, double due, Error *err);
