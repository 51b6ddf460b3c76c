/* The door to acquire's sources, which chooses between reading them in turn and reading them live.
 */
#pragma once

#include "formats/reader.h"
#include "stream/stage.h"

extern const Option live_options[];

/* Opens the operands (acquire/operand.h) as those options ask. */
CHECKED Reader *live_open(const Names *texts, const ReadOptions *given, Stage *stage, Error *err);
/* Its next frame. For a live source, this also tells the output how old the data are. */
CHECKED bool live_next(Reader *reader, Stage *stage, Frame *frame, Error *err);
