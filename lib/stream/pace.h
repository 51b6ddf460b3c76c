/* Holds a source back to the speed of a real recording. */
#pragma once

#include "stream/stage.h"

/* Flushes the output and waits until clock_seconds reaches `due`, or until Ctrl-C. */
CHECKED bool pace_wait(Stage *stage, double due, Error *err);
