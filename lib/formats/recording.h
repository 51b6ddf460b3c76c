/* What every format with samples shares. The format describes its tracks and then, step by step,
 * offers runs of samples and adds events. This turns them into frames in order of time. */
#pragma once

#include "formats/events.h"
#include "formats/track.h"

typedef struct Recording Recording;
struct Recording {
    Reader reader;
    /* Called when every offered row has gone out. Offers more, after adding every event that
     * precedes their end, or sets `ended`. NULL when there are only events. */
    bool (*advance)(Recording *recording, Error *err);
    /* Optional: frees what the format holds. */
    void (*release)(Recording *recording);
    bool ended;
    bool has_events; /* set before recording_start, if there can be any */
    Events events;

    size_t track_count;
    Track *tracks; /* moves when one is added */
    Stream *event_stream;
    Mark next_mark;
};

/* The first thing that a format's open does. */
Recording *recording_init(Reader *reader);
Track *recording_add_track(Recording *recording, double rate, SampleType type);
/* The last thing: applies --channels, and names the streams. The catalogue's spans must be there
 * already if the recording has several clocks. */
CHECKED bool recording_start(Recording *recording, Error *err);
