/* Events that wait, in any order, to go out in order of time. Starts as {0}. */
#pragma once

#include "base/scalar.h"
#include "stream/frame.h"

typedef struct {
    int64_t clock; /* 0 when it is ambiguous */
    double time;
    Cell label;         /* a code or a text */
    double duration;    /* seconds; 0 when it has none */
    const char *source; /* the line or kind that it came from, such as "comment" */
    size_t order;       /* of arrival, which settles ties */
} Event;

typedef struct {
    size_t count;
    size_t capacity;
    Event *heap;
    size_t arrivals;
    bool some_ambiguous;
    bool timed; /* events outside `time` are not kept */
    Interval time;
} Events;

void events_add(Events *events, Event event);
/* For digital lines that change from one word to another: an event for each edge, whose label is
 * the line's number from 1 and is negative if it falls; or with `words`, one that has the word. */
void events_add_edges(Events *events, Event event, uint32_t before, uint32_t after, bool words);
/* There must be one. */
Event events_remove_first(Events *events);
void events_free(Events *events);

/* Gives an empty table the columns of `events`. */
void events_start_table(Table *table, bool with_clock);
/* Replaces the table's rows with a batch of the events that precede `limit`. False if none does. */
bool events_take(Events *events, Mark limit, Table *table);

static inline bool mark_precedes(Mark a, Mark b) {
    return a.clock != b.clock ? a.clock < b.clock : a.time < b.time;
}

/* A marker channel gives an event at each change to a value that is neither zero nor missing. */
static inline bool marker_fires(Cell *latest, Cell value) {
    const bool fires = value != 0 && !cell_is_missing(value) && !cell_equal(value, *latest);
    *latest = value;
    return fires;
}
