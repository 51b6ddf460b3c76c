/* One stream of the Lab Streaming Layer, found by what the user calls it, and found again if its
 * program is restarted. Nothing here waits. */
#pragma once

#include "formats/live/liblsl.h"
#include "formats/markers.h"

/* How long the resolver remembers a stream that no longer answers. */
enum { LSL_FORGET_SECONDS = 3 };

/* Starts as {0}, with the first two members given. */
typedef struct {
    const char *wanted; /* its name, or else its type or source_id */
    LslResolver *resolver;

    LslInlet *inlet; /* NULL until it is found, and once it is lost */
    LslInfo *info;   /* NULL until it has first described itself */
    bool described;  /* by this inlet */
    const char *uid;
    double sighted;      /* clock_seconds when it was first seen; 0 before */
    double looked;       /* clock_seconds at the latest search */
    double heard;        /* clock_seconds at the latest sample, connection or loss */
    bool pulled;         /* a sample has come since `heard` was set */
    bool lost;           /* set here, and cleared by whoever marks the gap */
    bool corrected;      /* `correction` has a value */
    double correction;   /* to add to its stamps for this machine's clock */
    MarkerState *states; /* owned: for each channel, once it has given markers */
} LslStream;

/* Takes the next step towards `described`, at which samples can be pulled. */
CHECKED bool lsl_stream_connect(LslStream *stream, Error *err);
/* Brings `correction` up to date, if it can. */
void lsl_stream_correct(LslStream *stream);
void lsl_stream_free(LslStream *stream);

/* These are for a stream that has its `info`. */
bool lsl_stream_is_signal(const LslStream *stream);
SampleType lsl_stream_sample_type(const LslStream *stream);
void lsl_stream_add_channels(const LslStream *stream, Track *track);
/* Each returns the stamp of the next sample, or 0 if none has come. The second gives a cell for
 * each channel. */
double lsl_stream_pull_row(LslStream *stream, void *row);
double lsl_stream_pull_cells(LslStream *stream, Cell *cells);
