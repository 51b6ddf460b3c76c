/* What recordings that are still being made share: their events can come late, or be lost. */
#pragma once

#include "formats/recording.h"

typedef struct {
    Recording recording;
    const char *event_gap; /* set by the format: the reason why events may have been lost */

    bool (*next_in_order)(Reader *reader, Frame *frame, Error *err);
    Mark promised;
    bool warned;
} LiveRecording;

/* The frame of `event_gap`, which it clears. */
Frame live_recording_gap(LiveRecording *live);

/* In place of recording_start. Progress marks trail the samples by 2 s, which is how late
 * an event may be. With `clocks`, events say which clock they are on. */
CHECKED bool live_recording_start(LiveRecording *live, bool clocks, Error *err);
