/* The digital lines of a SpikeGLX stream, which are bits of its last channels. */
#pragma once

#include "formats/recording.h"
#include "formats/spikeglx/meta.h"
#include "formats/store.h"

/* Starts as {0}, with the first three members given. */
typedef struct {
    Track *track;
    size_t word_count;
    SyncInput sync;

    size_t stretch;  /* the one being searched */
    size_t row;      /* the next to search, within it */
    uint16_t *words; /* of the row before that */
    unsigned char *rows;
} DigitalLines;

/* Adds the changes up to this time, or a little beyond, from where it last stopped. */
CHECKED bool lines_find_events(DigitalLines *lines, Recording *recording, Mark before, Error *err);
/* From this stream's clock to that of `main`, by their sync pulses. The slope is 0 without any. */
CHECKED bool lines_find_clock(DigitalLines *lines, DigitalLines *main, int64_t clock, TimeMap *map,
                              Error *err);
void lines_free(DigitalLines *lines);
