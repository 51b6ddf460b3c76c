/* Events from numbers that a task sends as samples, as XDF files and LSL streams carry them. */
#pragma once

#include "formats/events.h"
#include "formats/track.h"

/* What is kept of one channel of markers. Starts as {0}. */
typedef struct {
    Cell value;
    double time;
    bool begun;
} MarkerState;

/* Whether a sample of a marker stream is an event. Such a stream may claim a `rate` and yet send
 * only its markers, or may keep to it and send zeros between them. */
bool marker_is_event(MarkerState *state, double rate, double time, Cell value);

/* The channels of a signal that carry codes. Starts as {0}. */
typedef struct {
    size_t count;
    size_t *channels; /* among the stored */
    Cell *latest;
    bool begun;
} TriggerChannels;

void triggers_find(TriggerChannels *triggers, const Track *track);
/* Adds an event like `when` for each that changes to a code in this row of stored samples. */
void triggers_take_row(TriggerChannels *triggers, const Track *track, const void *row, Event when,
                       Events *events);
void triggers_free(TriggerChannels *triggers);
