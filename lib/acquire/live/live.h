/* The door to acquire's sources, which chooses between reading them in turn and reading them live.
 */
#pragma once

#include "formats/reader.h"
#include "stream/stage.h"

extern const Option live_options[];

/* As merge_open, as those options ask. */
CHECKED Reader *live_open(const Names *operands, const ReadOptions *options, Stage *stage,
                          Error *err);
