/* Which part of a recording the user wants. Starts as {0}, which is all of it. */
#pragma once

#include "base/scalar.h"
#include "base/text.h"

typedef struct {
    Names streams; /* the signals to keep; all when empty */
    bool timed;    /* `time` applies */
    Interval time; /* seconds on the recording's clock, without the upper end */
    bool words;    /* digital events are whole words, and not the edges of lines */
    bool outline;  /* --info: samples are counted, and need not be read */
} Selection;

/* For one that options have filled in, where an end of `time` that was not given is NAN. */
CHECKED bool selection_complete(Selection *selection, Error *err);

/* From minus to plus infinity, unless the user gave an end. */
Interval selection_time(const Selection *selection);

static inline bool selection_holds(const Selection *selection, double time) {
    return !selection->timed || (selection->time.from <= time && time < selection->time.to);
}

/* Sets the error for a source that has no samples in that time, and is false. */
bool selection_is_empty(const char *source, Error *err);

/* Sets a flag for each of the `names` that is wanted: one given in full or, failing that, all of
 * which a part was given, in any case. Fails if something given is in none of them. */
CHECKED bool selection_choose(const Selection *selection, const Names *names, bool *wanted,
                              Error *err);
