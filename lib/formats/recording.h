/* What every format with samples shares. The format describes its tracks and then, step by step,
 * offers runs of samples and adds events; or it gives each track a store (store.h). This turns them
 * into frames in order of time, and leaves out what was not selected. */
#pragma once

#include "formats/events.h"
#include "formats/track.h"

typedef struct Recording Recording;
struct Recording {
    Reader reader;
    /* Called when every offered row has gone out. Offers more, after adding every event that
     * precedes their end, or sets `ended`. NULL when every track has a store. */
    bool (*advance)(Recording *recording, Error *err);
    /* Optional, for events that are found as the samples go out: adds all before this time. */
    bool (*find_events)(Recording *recording, double before, Error *err);
    /* Optional: frees what the format holds. */
    void (*release)(Recording *recording);
    bool ended;
    bool has_events;        /* set before recording_start, if there can be any */
    bool events_in_samples; /* likewise, if some are changes of a channel */
    Events events;
    Table trials; /* the recording's own, if it has columns; they go out first */

    size_t track_count;
    Track *tracks; /* moves when one is added */
    Track *main;
    Stream *trial_stream;
    Stream *event_stream;
    Mark next_mark;
};

/* The first thing that a format's open does. */
Recording *recording_init(Reader *reader);
Track *recording_add_track(Recording *recording, double rate, SampleType type);
/* Applies --stream and --channels to the tracks, which must all be there, and sets `main` to the
 * one that will be named `signal`, if any. A format calls this only if it needs to know early. */
CHECKED bool recording_choose(Recording *recording, Error *err);
/* Tells the catalogue what time a track's store covers on each clock. */
void recording_cover(Recording *recording, const Track *track);
/* Gives each event the one clock of the main track whose span holds it, if there are several. */
void recording_find_event_clocks(Recording *recording);
/* The last thing: chooses, and names the streams. The catalogue's spans must be there
 * already if the recording has several clocks. */
CHECKED bool recording_start(Recording *recording, Error *err);
