/* A sampled signal: what its channels are, and a block of its samples. */
#pragma once

#include "base/samples.h"
#include "stream/bad_spans.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const char *name; /* interned */
    const char *unit; /* interned; every voltage is in "uV" */
    double gain;      /* value = stored * gain + offset */
    double offset;
    bool auxiliary; /* not neural */
} Channel;

typedef struct {
    double rate; /* Hz */
    SampleType type;
    size_t channel_count;
    Channel *channels; /* owned */
    double highpass;   /* Hz: a filter has removed what is slower; 0 if none is known to have */
    double lowpass;    /* and what is faster */
} Signal;

/* Part of a stretch: an unbroken run of samples, ended by a gap frame or by the signal's end.
 * Row i of the block was taken at origin + (start + i) / rate. */
typedef struct {
    int64_t clock;       /* from 1; never goes down along a signal */
    double origin;       /* the time of the stretch's first sample, in seconds */
    int64_t start;       /* rows of the stretch before this block */
    size_t count;        /* rows */
    const void *samples; /* count x channel_count values, at any address */
    BadSpans bad;        /* numbered as `start` is; only what lies within the block counts */
} Block;

static inline int64_t block_end(const Block *block) {
    return block->start + (int64_t)block->count;
}

/* The bytes of one sample of every channel. */
size_t signal_row_size(const Signal *signal);
double block_time(const Block *block, const Signal *signal, size_t row);
/* Writes the block's count x channel_count values in their channels' units. */
void block_values(const Block *block, const Signal *signal, double *values);
/* Keeps the block's bad spans, moved on by `shift` rows. */
void bad_spans_add_all(BadSpanList *list, const Block *block, int64_t shift);

Signal signal_copy(const Signal *signal);
void signal_free(Signal *signal);
