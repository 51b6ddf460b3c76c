/* --join: recordings of one clock and rate, as the channels of one signal. */
#pragma once

#include "formats/reader.h"

/* What such a recording is opened with. The names and the choice of channels are for the whole. */
ReadOptions join_member_options(const ReadOptions *options);
/* Takes over the readers, even on failure, but not their array. */
CHECKED Reader *join_open(Reader *const *readers, size_t count, const ReadOptions *options,
                          Error *err);
