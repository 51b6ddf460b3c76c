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

/* `entry` is from the header's list `kind`. For stamps_close to close, even after a failure. */
CHECKED bool stamps_open(StampFiles *stamps, const Input *header, const char *kind,
                         const json_t *entry, Error *err);
void stamps_close(StampFiles *stamps);

/* The stream that an entry of the header belongs to. */
const char *open_ephys_stream_name(const json_t *entry);

/* Adds the folder's TTL edges or messages. Their times are what `map` makes of the seconds on the
 * `shared` clock, or else on their own. */
CHECKED bool open_ephys_add_events(Recording *recording, const json_t *entry,
                                   const StampFiles *stamps, bool shared, TimeMap map, Error *err);
