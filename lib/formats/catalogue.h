/* What a source holds: its streams, and the time that each of its clocks covers. Starts as {0}. */
#pragma once

#include "base/scalar.h"
#include "stream/frame.h"

typedef struct {
    const char *name;     /* interned */
    const char *own_name; /* what --stream calls a signal; NULL when that is `name` */
    bool is_signal;
    bool is_partial; /* some rows are found only in the samples, which an outline does not read */
    Signal signal;
    Table table;
} Stream;

typedef struct {
    int64_t clock;
    Interval time;
} ClockSpan;

typedef struct {
    size_t count;
    Stream **streams; /* a Stream never moves */
    size_t span_count;
    size_t span_capacity;
    ClockSpan *spans;
    size_t trial_count; /* in a saved stream */
    size_t trial_capacity;
    Cell *trials; /* their own numbers */
} Catalogue;

Stream *catalogue_add_table(Catalogue *catalogue, const char *name);
/* Copies the signal. */
Stream *catalogue_add_signal(Catalogue *catalogue, const char *name, const Signal *signal);
/* Copies what a SIGNAL or TABLE frame declares. */
Stream *catalogue_add_declared(Catalogue *catalogue, const Frame *declaration);
/* NULL when there is none of that name. */
Stream *catalogue_find(const Catalogue *catalogue, const char *name);
void catalogue_free(Catalogue *catalogue);

/* Widens a clock's span to take in `time`. */
void catalogue_cover(Catalogue *catalogue, int64_t clock, Interval time);
/* Notes the numbers in a ROWS frame, if it is of the trials. */
void catalogue_note_trials(Catalogue *catalogue, const Frame *rows);
/* The highest clock number, which is 1 when no span is known. */
int64_t catalogue_last_clock(const Catalogue *catalogue);
/* The only clock whose span holds all of `time`; 0 when none or several do. */
int64_t catalogue_clock_of(const Catalogue *catalogue, Interval time);

/* A frame of this stream, for the caller to complete. */
Frame stream_frame(Stream *stream, FrameKind kind);
Frame stream_declaration(Stream *stream);
