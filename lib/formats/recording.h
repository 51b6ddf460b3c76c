/* What every format with samples shares. The format describes its tracks and then, step by step,
 * offers runs of samples and adds events; or it gives each track a store (store.h). This turns them
 * into frames in order of time, and leaves out what was not selected. */
#pragma once

#include "formats/events.h"
#include "formats/invalid_times.h"
#include "formats/spikes.h"
#include "formats/track.h"

typedef struct Recording Recording;
struct Recording {
    Reader reader;
    /* Called when every offered row has gone out. Offers more, after adding every event that
     * precedes their end, or sets `ended`. NULL when every track has a store. */
    bool (*advance)(Recording *recording, Error *err);
    /* Optional, for events that are found as the samples go out: adds all before this time. */
    bool (*find_events)(Recording *recording, Mark before, Error *err);
    /* Optional: frees what the format holds. */
    void (*release)(Recording *recording);
    bool ended;
    bool has_events;        /* set before recording_start, if there can be any */
    bool events_in_samples; /* likewise, if some are changes of a channel */
    Events events;
    Spikes spikes; /* they are a table if there are any neurons */
    InvalidTimes invalid;
    size_t table_count;
    NamedTable *tables; /* such as its own trials; they go out first, and then the spikes */

    size_t track_count;
    Track *tracks; /* moves when one is added */
    bool chosen;   /* recording_choose has set `main` */
    Track *main;
    size_t tables_sent;
    Stream *spike_stream; /* until they have gone out */
    Stream *event_stream;
    Mark next_mark;
};

/* The first thing that a format's open does. */
Recording *recording_init(Reader *reader);
Track *recording_add_track(Recording *recording, double rate, SampleType type);
/* NULL for a reader of another kind. */
const Recording *recording_of(const Reader *reader);
/* Takes over the table. */
void recording_add_table(Recording *recording, const char *name, Table *table);
/* Applies --stream and --channels to the tracks, which must all be there, and sets `main` to the
 * one that will be named `signal`, if any. A format calls this only if it needs to know early. It
 * may then note damage, but add no tracks. */
CHECKED bool recording_choose(Recording *recording, Error *err);
/* Notes why a track cannot be read. That is an error only if it is asked for, or would be the main
 * one; otherwise it is left out with a warning. */
void track_note_damage(Track *track, const Error *damage);
/* Tells the catalogue what time a track's store covers on each clock. */
void recording_cover(Recording *recording, const Track *track);
/* Gives each event and spike the one clock of the main track whose span holds it, if there are
 * several. */
void recording_find_event_clocks(Recording *recording);
/* The last thing: chooses, and names the streams. The catalogue's spans must be there
 * already if the recording has several clocks. */
CHECKED bool recording_start(Recording *recording, Error *err);
