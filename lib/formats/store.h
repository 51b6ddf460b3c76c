/* The rows of a track that can be fetched in any order, and the times at which they were taken.
 * A format that gives its tracks stores needs no `advance`, and is read only where it is wanted. */
#pragma once

#include "formats/track.h"

enum { MAX_STRETCHES = 1 << 20 };

typedef struct {
    int64_t clock;
    double origin; /* the time of its first row */
    size_t first;  /* among all the rows of the store */
    size_t count;
} Stretch;

/* The first member of each kind's own structure, which starts zeroed. */
struct Store {
    /* Offers the track some or all of these rows. `first` never goes back. */
    bool (*offer)(Store *store, Track *track, size_t first, size_t count, Error *err);
    /* Optional: frees what the kind holds. */
    void (*release)(Store *store);

    size_t stretch_count;
    size_t stretch_capacity;
    Stretch *stretches;
    size_t row_count; /* in all of them */
    size_t begun;     /* how many of them */
    size_t next_row;
};

/* From one clock to another: the time `from` becomes `to`, and a second becomes `slope`. */
typedef struct {
    double from;
    double to;
    double slope;
} TimeMap;

#define SAME_TIME ((TimeMap){0, 0, 1})

static inline double time_map(TimeMap map, double time) {
    return map.to + map.slope * (time - map.from);
}

static inline TimeMap time_map_then(TimeMap first, TimeMap second) {
    return (TimeMap){first.from, time_map(second, first.to), first.slope * second.slope};
}

/* Says that the next `count` rows form a stretch, which starts a new clock if `reset`. */
void store_add_stretch(Store *store, size_t count, double origin, bool reset);
/* The same, on a clock that is given, and is not before the latest. */
void store_add_on_clock(Store *store, size_t count, Mark start);
/* The same, judging by their time whether they go on from the rows before, follow a pause or a
 * reset. Half a period is allowed either way. */
void store_place(Store *store, double rate, size_t count, double origin);
int64_t store_last_clock(const Store *store);
/* Fails when there are more than MAX_STRETCHES. */
CHECKED bool store_check_stretches(size_t count, Error *err);
/* Accepts NULL. */
void store_free(Store *store);

Interval stretch_time(const Stretch *stretch, double rate);
/* From the first row of a track with a store to just after its last. */
Interval track_extent_in_time(const Track *track);
/* When one of its stored rows was taken, or would have been if it is past either end. */
Mark track_row_time(const Track *track, double row);
/* Moves its stretches to another device's time, by a map for each of its clocks or one for all, and
 * gives it the rate that it has there. */
void track_retime(Track *track, const TimeMap *maps, size_t map_count);
/* How many rows fill about `bytes`, in whole blocks. */
size_t track_rows_in_step(const Track *track, size_t bytes);

/* Offers the track its next wanted rows, if there are any. For an outline they are not read. */
CHECKED bool track_refill(Track *track, bool outline, Error *err);
