/* The .meta file that stands beside each SpikeGLX .bin file. */
#pragma once

#include "formats/track.h"

/* How the pulses that all streams share show in this one. */
typedef struct {
    bool saved;
    size_t channel;
    uint16_t mask;    /* of their line, in a digital word; 0 for an analog channel */
    double threshold; /* in counts, for an analog channel */
    double period;    /* seconds */
} SyncInput;

typedef struct {
    Track track;       /* with only its rate and channels; for track_free, even after a failure */
    size_t word_count; /* the last channels are digital words */
    bool is_probe;
    size_t first_sample; /* counted from the start of the run */
    size_t row_count;    /* 0 when the recording did not end properly */
    size_t byte_count;   /* likewise */
    double run_start;    /* by the computer's calendar, in seconds; NAN when unknown */
    SyncInput sync;
} Meta;

CHECKED bool meta_read(Meta *meta, const char *path, Error *err);
void meta_free(Meta *meta);
