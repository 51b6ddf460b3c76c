/* One folder of an Open Ephys recording's events. */
#pragma once

#include "base/json.h"
#include "formats/numpy/array.h"
#include "formats/recording.h"
#include "formats/store.h"

/* Where events or samples lie: a folder, and the files in it that say when each was taken. */
typedef struct {
    const char *folder; /* ends with a slash */
    Npy numbers;        /* of samples, on the clock of their own stream */
    Npy seconds;        /* on the clock that the program synchronises all streams to */
} StampFiles;

/* Where the files of an entry of the header's list `kind` lie. It ends with a slash. */
const char *open_ephys_folder(const Input *header, const char *kind, const json_t *entry);
/* For stamp_files_close to close, even after a failure. */
CHECKED bool stamp_files_open(StampFiles *stamps, const Input *header, const char *kind,
                              const json_t *entry, Error *err);
void stamp_files_close(StampFiles *stamps);
/* From sample numbers over `rate` to the shared clock. The slope is 0 if it was never synchronised.
 */
CHECKED bool stamp_files_find_shared_clock(const StampFiles *stamps, double rate, TimeMap *map,
                                           Error *err);

/* The stream that an entry of the header belongs to. */
const char *open_ephys_stream_name(const json_t *entry);

typedef struct {
    const json_t *entry;
    const char *source; /* of its TTL edges */
    const StampFiles *stamps;
    bool shared; /* its times are the seconds on the shared clock, and not those on its own... */
    TimeMap map; /* ...and this takes them to the recording's */
} EventFolder;

/* Adds its TTL edges or messages. */
CHECKED bool open_ephys_add_events(Recording *recording, const EventFolder *folder, Error *err);
