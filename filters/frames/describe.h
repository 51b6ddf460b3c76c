/* A stream in words: frame by frame, or as a whole. */
#pragma once

#include "frames/stream_counts.h"

/* One line, which starts with the frame's offset in the stream. */
void describe_frame(Page *page, const Frame *frame);
void describe_counts(Page *page, const StreamCounts *counts);
