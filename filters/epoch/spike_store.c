#include "epoch/spike_store.h"

#include "base/memory.h"

/* A recording was paused where this many busy neurons all stop at once, for at least these seconds
 * and for this many times as long as their last few spikes took. */
enum { PAUSE_NEURONS = 8, PAUSE_SECONDS = 2, PAUSE_RATIO = 100 };

static int compare_spikes(const void *left, const void *right) {
    const Spike *a = left;
    const Spike *b = right;
    return a->clock != b->clock ? a->clock - b->clock : compare_doubles(&a->time, &b->time);
}

void spike_store_add(SpikeStore *store, Spike spike) {
    const Spike *last = store->count > 0 ? &store->spikes[store->count - 1] : NULL;
    if (last && store->in_gap && last->clock == spike.clock) {
        RESIZE(store->gaps, store->gap_count + 1);
        store->gaps[store->gap_count++] = (ClockWindow){spike.clock, {last->time, spike.time}};
    }
    store->in_gap = false;
    store->unsorted |= last && compare_spikes(last, &spike) > 0;
    RESERVE(store->spikes, store->capacity, store->count + 1);
    store->spikes[store->count++] = spike;
}

void spike_store_sort(SpikeStore *store) {
    if (store->unsorted) {
        qsort(store->spikes, store->count, sizeof(Spike), compare_spikes);
        store->unsorted = false;
    }
}

size_t spike_store_find(const SpikeStore *store, int64_t clock, double time) {
    Spike key = {time, (int32_t)clock};
    size_t low = 0;
    for (size_t high = store->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (compare_spikes(&store->spikes[middle], &key) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

void spike_store_forget(SpikeStore *store, Mark before) {
    size_t first = spike_store_find(store, before.clock, -INFINITY) + SPIKES_AT_AN_END;
    size_t end = spike_store_find(store, before.clock, before.time);
    if (end > first + SPIKES_AT_AN_END && 2 * (end - first) > store->count - first) {
        end -= SPIKES_AT_AN_END;
        memmove(store->spikes + first, store->spikes + end, (store->count - end) * sizeof(Spike));
        store->count -= end - first;
        store->forgotten = before;
    }
}

/* Spikes do not say when their recording began or ended. A silence at either end that is longer
 * than the nearest few spikes took is hardly ever chance. Nor does a recording begin before zero,
 * unless it has spikes there. */
Interval spike_store_extent(const SpikeStore *store, int64_t clock) {
    size_t start = spike_store_find(store, clock, -INFINITY);
    size_t count = spike_store_find(store, clock, INFINITY) - start;
    if (count == 0) {
        return (Interval){INFINITY, -INFINITY};
    }
    const Spike *first = store->spikes + start;
    const Spike *end = first + count;
    Interval extent = {-INFINITY, INFINITY};
    if (count >= SPIKES_AT_AN_END) {
        extent = (Interval){2 * first->time - first[SPIKES_AT_AN_END - 1].time,
                            2 * end[-1].time - end[-SPIKES_AT_AN_END].time};
    }
    extent.from = first->time >= 0 ? fmax(extent.from, 0) : extent.from;
    return extent;
}

/* `next` has SPIKES_AT_AN_END spikes before it. */
static bool follows_pause(const Spike *next) {
    const Spike *first = next - SPIKES_AT_AN_END;
    double silence = next->time - next[-1].time;
    if (silence < PAUSE_SECONDS || first->clock != next->clock ||
        silence < PAUSE_RATIO * (next[-1].time - first->time)) {
        return false;
    }
    size_t neurons = 0;
    for (const Spike *spike = first; spike < next; spike++) {
        const Spike *earliest = first;
        while (earliest->neuron != spike->neuron) {
            earliest++;
        }
        neurons += earliest == spike;
    }
    return neurons >= PAUSE_NEURONS;
}

static bool meets_pause(const SpikeStore *store, ClockWindow window) {
    size_t first = spike_store_find(store, window.clock, window.times.from);
    size_t last = spike_store_find(store, window.clock, window.times.to);
    for (size_t i = size_max(first, SPIKES_AT_AN_END); i <= last && i < store->count; i++) {
        if (follows_pause(&store->spikes[i])) {
            return true;
        }
    }
    return false;
}

EpochStatus spike_store_judge(const SpikeStore *store, ClockWindow window, Interval extent) {
    Interval times = window.times;
    if (times.to <= extent.from || times.from >= extent.to) {
        return EPOCH_OUTSIDE;
    }
    if (window.clock < store->forgotten.clock ||
        (window.clock == store->forgotten.clock && times.from < store->forgotten.time)) {
        return EPOCH_LATE;
    }
    for (size_t i = 0; i < store->gap_count; i++) {
        const ClockWindow *gap = &store->gaps[i];
        if (gap->clock == window.clock && times.from < gap->times.to &&
            times.to > gap->times.from) {
            return EPOCH_GAP;
        }
    }
    if (meets_pause(store, window)) {
        return EPOCH_GAP;
    }
    return times.from < extent.from - 1e-6 || times.to > extent.to ? EPOCH_EDGE : EPOCH_OK;
}

void spike_store_free(SpikeStore *store) {
    free(store->spikes);
    free(store->gaps);
    *store = (SpikeStore){0};
}
