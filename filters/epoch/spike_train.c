#include "epoch/spike_train.h"

#include "base/memory.h"

static int compare_spikes(const void *left, const void *right) {
    const Spike *a = left;
    const Spike *b = right;
    return a->clock != b->clock ? a->clock - b->clock : compare_doubles(&a->time, &b->time);
}

void spike_train_add(SpikeTrain *train, Spike spike) {
    const Spike *last = train->count > 0 ? &train->spikes[train->count - 1] : NULL;
    if (last && train->in_gap && last->clock == spike.clock) {
        RESIZE(train->gaps, train->gap_count + 1);
        train->gaps[train->gap_count++] = (ClockSpan){spike.clock, {last->time, spike.time}};
    }
    train->in_gap = false;
    train->unsorted |= last && compare_spikes(last, &spike) > 0;
    RESERVE(train->spikes, train->capacity, train->count + 1);
    train->spikes[train->count++] = spike;
}

void spike_train_sort(SpikeTrain *train) {
    if (train->unsorted) {
        qsort(train->spikes, train->count, sizeof(Spike), compare_spikes);
        train->unsorted = false;
    }
}

size_t spike_train_find(const SpikeTrain *train, int64_t clock, double time) {
    Spike key = {time, (int32_t)clock};
    size_t low = 0;
    for (size_t high = train->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (compare_spikes(&train->spikes[middle], &key) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

void spike_train_forget(SpikeTrain *train, Mark before) {
    size_t first = spike_train_find(train, before.clock, -INFINITY) + SPIKES_AT_AN_END;
    size_t end = spike_train_find(train, before.clock, before.time);
    if (end > first + SPIKES_AT_AN_END && 2 * (end - first) > train->count - first) {
        end -= SPIKES_AT_AN_END;
        memmove(train->spikes + first, train->spikes + end, (train->count - end) * sizeof(Spike));
        train->count -= end - first;
        train->forgotten = before;
    }
}

/* Spikes do not say when their recording began or ended. A silence at either end that is longer
 * than the nearest few spikes took is hardly ever chance. Nor does a recording begin before zero,
 * unless it has spikes there. */
Interval spike_train_extent(const SpikeTrain *train, int64_t clock) {
    size_t start = spike_train_find(train, clock, -INFINITY);
    size_t count = spike_train_find(train, clock, INFINITY) - start;
    if (count == 0) {
        return (Interval){INFINITY, -INFINITY};
    }
    const Spike *first = train->spikes + start;
    const Spike *end = first + count;
    Interval extent = {-INFINITY, INFINITY};
    if (count >= SPIKES_AT_AN_END) {
        extent = (Interval){2 * first->time - first[SPIKES_AT_AN_END - 1].time,
                            2 * end[-1].time - end[-SPIKES_AT_AN_END].time};
    }
    extent.from = first->time >= 0 ? fmax(extent.from, 0) : extent.from;
    return extent;
}

EpochStatus spike_train_judge(const SpikeTrain *train, ClockSpan window, Interval extent) {
    Interval times = window.times;
    if (times.to <= extent.from || times.from >= extent.to) {
        return EPOCH_OUTSIDE;
    }
    if (window.clock < train->forgotten.clock ||
        (window.clock == train->forgotten.clock && times.from < train->forgotten.time)) {
        return EPOCH_LATE;
    }
    for (size_t i = 0; i < train->gap_count; i++) {
        const ClockSpan *gap = &train->gaps[i];
        if (gap->clock == window.clock && times.from < gap->times.to &&
            times.to > gap->times.from) {
            return EPOCH_GAP;
        }
    }
    return times.from < extent.from - 1e-6 || times.to > extent.to ? EPOCH_EDGE : EPOCH_OK;
}

void spike_train_free(SpikeTrain *train) {
    free(train->spikes);
    free(train->gaps);
    *train = (SpikeTrain){0};
}
