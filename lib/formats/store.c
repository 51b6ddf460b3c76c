#include "formats/store.h"

#include "base/memory.h"
#include "formats/stamps.h"

static Stretch *last_stretch(const Store *store) {
    return store->stretch_count > 0 ? &store->stretches[store->stretch_count - 1] : NULL;
}

void store_add_on_clock(Store *store, size_t count, Mark start) {
    if (count > 0) {
        RESERVE(store->stretches, store->stretch_capacity, store->stretch_count + 1);
        store->stretches[store->stretch_count++] =
            (Stretch){start.clock, start.time, store->row_count, count};
        store->row_count += count;
    }
}

void store_add_stretch(Store *store, size_t count, double origin, bool reset) {
    const Stretch *last = last_stretch(store);
    store_add_on_clock(store, count, (Mark){last != NULL ? last->clock + reset : 1, origin});
}

void store_place(Store *store, double rate, size_t count, double origin) {
    Stretch *last = last_stretch(store);
    const StampRule rule = stamps_of_packets(rate);
    const StampStep step =
        last != NULL ? stamp_step(&rule, origin - stretch_time(last, rate).to) : STEP_PAUSE;
    if (step == STEP_EVEN) {
        last->count += count;
        store->row_count += count;
    } else {
        store_add_stretch(store, count, origin, step == STEP_RESET);
    }
}

int64_t store_last_clock(const Store *store) {
    return store->stretch_count > 0 ? last_stretch(store)->clock : 1;
}

bool store_check_stretches(size_t count, Error *err) {
    return count <= MAX_STRETCHES ||
           FAIL(err, "its times jump over %d times, so it is not an evenly sampled signal",
                MAX_STRETCHES);
}

void store_free(Store *store) {
    if (store == NULL) {
        return;
    }
    if (store->release != NULL) {
        store->release(store);
    }
    free(store->stretches);
    free(store);
}

Interval stretch_time(const Stretch *stretch, double rate) {
    return (Interval){stretch->origin, stretch->origin + (double)stretch->count / rate};
}

Interval track_extent_in_time(const Track *track) {
    const Stretch *last = last_stretch(track->store);
    if (last == NULL) {
        return (Interval){0, 0};
    }
    return (Interval){track->store->stretches[0].origin, stretch_time(last, track->stored.rate).to};
}

Mark track_row_time(const Track *track, double row) {
    const Stretch *stretch = track->store->stretches;
    if (stretch == NULL) {
        return (Mark){1, row / track->stored.rate};
    }
    for (size_t count = track->store->stretch_count; count > 1; count -= count / 2) {
        const size_t half = count / 2;
        stretch += (double)stretch[half].first <= row ? half : 0;
    }
    return (Mark){stretch->clock,
                  stretch->origin + (row - (double)stretch->first) / track->stored.rate};
}

void track_retime(Track *track, const TimeMap *maps, size_t map_count) {
    Store *store = track->store;
    const Stretch *longest = store->stretches;
    for (size_t i = 0; i < store->stretch_count; i++) {
        Stretch *stretch = &store->stretches[i];
        stretch->origin =
            time_map(maps[size_min((size_t)stretch->clock, map_count) - 1], stretch->origin);
        longest = stretch->count > longest->count ? stretch : longest;
    }
    const double slope =
        longest != NULL ? maps[size_min((size_t)longest->clock, map_count) - 1].slope : 1;
    /* A round rate is kept while it moves no sample by half a period. */
    if (fabs(slope - 1) * (double)store->row_count > 0.5) {
        track->stored.rate /= slope;
    }
}

size_t track_rows_in_step(const Track *track, size_t bytes) {
    const size_t block_bytes = track->block_rows * signal_row_size(&track->stored);
    return track->block_rows * size_max(1, bytes / block_bytes);
}

/* Moves on to the next wanted row, and says how many follow it unbroken. */
static size_t seek_wanted(Track *track) {
    const Interval time = track->time;
    Store *store = track->store;
    for (;;) {
        if (store->begun > 0) {
            const Stretch *stretch = &store->stretches[store->begun - 1];
            const size_t left = stretch->first + stretch->count - store->next_row;
            const size_t early = size_min(left, track_rows_before(track, time.from));
            track_skip(track, early);
            store->next_row += early;
            const size_t count = size_min(left - early, track_rows_before(track, time.to));
            if (count > 0) {
                return count;
            }
        }
        if (store->begun == store->stretch_count) {
            return 0;
        }
        const Stretch *next = &store->stretches[store->begun++];
        track_begin_stretch(track, next->clock, next->origin,
                            next->clock > track->run.clock ? "clock reset" : "pause");
        store->next_row = next->first;
    }
}

bool track_refill(Track *track, bool outline, Error *err) {
    Store *store = track->store;
    const size_t count = seek_wanted(track);
    if (outline) {
        track_offer_chosen(track, NULL, count);
    } else if (count > 0 && !store->offer(store, track, store->next_row, count, err)) {
        return false;
    }
    store->next_row += track->run.count;
    return true;
}
