/* Rows of binary samples that run to the end of a file or pipe. */
#pragma once

#include "formats/recording.h"

/* An `advance` for a recording whose one track is all that its input has not yet consumed. */
CHECKED bool interleaved_advance(Recording *recording, Error *err);
