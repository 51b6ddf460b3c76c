/* Rows of a signal that hold numbers but are not to be measured. Their samples are left as they
 * are. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Where several apply, the last is reported. */
typedef enum {
    BAD_NONE,
    BAD_UNSETTLED, /* a filter still rings from an edge, or from another bad span */
    BAD_HELD,      /* one value is repeated, as at an amplifier's rail or in a filled dropout */
    BAD_INVALID,   /* the recording says so */
} BadReason;

enum { EVERY_CHANNEL = -1 };

typedef struct {
    int64_t first; /* the rows from `first` up to `end` */
    int64_t end;
    int32_t channel; /* or EVERY_CHANNEL */
    BadReason reason;
} BadSpan;

/* Borrowed, and in any order. They may overlap. */
typedef struct {
    size_t count;
    const BadSpan *items;
} BadSpans;

/* "ok", "unsettled", "held" or "invalid". */
const char *bad_reason_name(BadReason reason);

/* The part of a span that lies from `first` up to `end`. It is empty if its end is not after its
 * first row. */
BadSpan bad_span_within(BadSpan span, int64_t first, int64_t end);

/* Spans that are kept from block to block. Starts as {0}, and is emptied by setting its count to 0.
 */
typedef struct {
    size_t count;
    size_t capacity;
    BadSpan *items;
    size_t merged; /* how many at the front are known to be in order */
} BadSpanList;

/* An empty span is ignored. */
void bad_spans_add(BadSpanList *list, BadSpan span);
/* Drops the spans that end by `row`. */
void bad_spans_forget(BadSpanList *list, int64_t row);
/* The spans in order, with those that touch made one. They last until the list changes. */
BadSpans bad_spans_merged(BadSpanList *list);
/* The worst reason of a channel in the rows from `first` up to `end`. */
BadReason bad_spans_reason(BadSpanList *list, size_t channel, int64_t first, int64_t end);
/* Refills the list for a signal that has only the `chosen` channels, in that order. */
BadSpans bad_spans_select(BadSpanList *list, BadSpans spans, const size_t *chosen,
                          size_t chosen_count);
void bad_spans_free(BadSpanList *list);
