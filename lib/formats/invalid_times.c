#include "formats/invalid_times.h"

void invalid_times_add(InvalidTimes *times, Interval time, int32_t channel) {
    if (time.from < time.to) {
        RESERVE(times->items, times->capacity, times->count + 1);
        times->items[times->count++] = (InvalidTime){time, channel};
    }
}

static void sort(InvalidTimes *times) {
    /* Each starts with the double that it is sorted by. */
    qsort(times->items, times->count, sizeof *times->items, compare_doubles);
    times->reach = NEW(double, times->count);
    for (size_t i = 0; i < times->count; i++) {
        times->reach[i] = fmax(times->items[i].time.to, i > 0 ? times->reach[i - 1] : -INFINITY);
    }
}

static size_t first_that_reaches(const InvalidTimes *times, double time) {
    size_t low = 0;
    for (size_t high = times->count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (times->reach[middle] > time) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return low;
}

void invalid_times_mark(InvalidTimes *times, Track *track) {
    if (times->count == 0) {
        return;
    }
    if (times->reach == NULL) {
        sort(times);
    }
    const double end = track_block_end(track);
    const int64_t start = track->run.start;
    times->spans.count = 0;
    for (size_t i = first_that_reaches(times, track_time(track));
         i < times->count && times->items[i].time.from < end; i++) {
        const InvalidTime *item = &times->items[i];
        bad_spans_add(&times->spans,
                      (BadSpan){start + (int64_t)track_rows_before(track, item->time.from),
                                start + (int64_t)track_rows_before(track, fmin(item->time.to, end)),
                                item->channel, BAD_INVALID});
    }
    track->run.bad = (BadSpans){times->spans.count, times->spans.items};
}

void invalid_times_free(InvalidTimes *times) {
    free(times->items);
    free(times->reach);
    bad_spans_free(&times->spans);
}
