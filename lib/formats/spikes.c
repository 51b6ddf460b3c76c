#include "formats/spikes.h"

#include "base/memory.h"
#include "formats/events.h"
#include "table/cells.h"

enum { BATCH_ROWS = 1 << 15, LEAST_SHARE = 64, FEW_SPIKES = 24 };

typedef struct {
    double time;
    Cell neuron;
} SortedSpike;

bool spikes_are_wanted(const Selection *selection) {
    bool wanted = selection->streams.count == 0;
    for (size_t i = 0; i < selection->streams.count; i++) {
        wanted |= strcasestr(SPIKES_TABLE, selection->streams.items[i]) != NULL;
    }
    return wanted;
}

SpikeTrain *spikes_add_train(Spikes *spikes, Cell neuron, int64_t clock) {
    RESERVE(spikes->trains, spikes->capacity, spikes->count + 1);
    spikes->trains[spikes->count] = (SpikeTrain){neuron, clock};
    return &spikes->trains[spikes->count++];
}

void spike_train_add(SpikeTrain *train, const Selection *selection, const double *times,
                     size_t count) {
    RESERVE(train->times, train->capacity, train->count + count);
    size_t kept = train->count;
    for (size_t i = 0; i < count; i++) {
        train->times[kept] = times[i];
        kept += isfinite(times[i]) && selection_holds(selection, times[i]);
    }
    train->count = kept;
}

void spikes_find_clocks(Spikes *spikes, const Catalogue *clocks) {
    OWNED_BY(spikes_free) Spikes former = *spikes;
    *spikes = (Spikes){0};
    for (size_t t = 0; t < former.count; t++) {
        const SpikeTrain *old = &former.trains[t];
        SpikeTrain *train = spikes_add_train(spikes, old->neuron, 1);
        for (size_t i = 0; i < old->count; i++) {
            const int64_t clock =
                catalogue_clock_of(clocks, (Interval){old->times[i], old->times[i]});
            train = clock == train->clock ? train : spikes_add_train(spikes, old->neuron, clock);
            spike_train_add(train, &(Selection){0}, &old->times[i], 1);
        }
    }
}

void spikes_free(Spikes *spikes) {
    for (size_t i = 0; i < spikes->count; i++) {
        free(spikes->trains[i].times);
    }
    free(spikes->trains);
    *spikes = (Spikes){0};
}

static void sort_train(SpikeTrain *train) {
    bool sorted = true;
    for (size_t i = 1; i < train->count; i++) {
        sorted &= train->times[i - 1] <= train->times[i];
    }
    if (!sorted) {
        qsort(train->times, train->count, sizeof *train->times, compare_doubles);
    }
}

static void insertion_sort(SortedSpike *spikes, size_t count) {
    for (size_t i = 1; i < count; i++) {
        const SortedSpike spike = spikes[i];
        size_t place = i;
        for (; place > 0 && spike.time < spikes[place - 1].time; place--) {
            spikes[place] = spikes[place - 1];
        }
        spikes[place] = spike;
    }
}

/* Deals the spikes into equal parts of their time, and crowded parts again, so that each ends up
 * near its place. Those at one time keep their order. */
static void deal(SortedSpike *spikes, SortedSpike *spare, size_t count) {
    Interval range = {INFINITY, -INFINITY};
    for (size_t i = 0; i < count; i++) {
        range.from = spikes[i].time < range.from ? spikes[i].time : range.from;
        range.to = spikes[i].time > range.to ? spikes[i].time : range.to;
    }
    const size_t bins = 2 * count;
    const double scale = (double)(bins - 1) / (range.to - range.from);
    if (!(scale > 0 && isfinite(scale))) {
        return;
    }
    OWNED uint32_t *ends = NEW(uint32_t, bins + 1);
    for (size_t i = 0; i < count; i++) {
        ends[(int64_t)((spikes[i].time - range.from) * scale) + 1]++;
    }
    for (size_t bin = 1; bin < bins; bin++) {
        ends[bin] += ends[bin - 1];
    }
    for (size_t i = 0; i < count; i++) {
        spare[ends[(int64_t)((spikes[i].time - range.from) * scale)]++] = spikes[i];
    }
    memcpy(spikes, spare, count * sizeof *spikes);
    for (size_t bin = 0, first = 0; bin < bins; first = ends[bin++]) {
        if (ends[bin] - first > FEW_SPIKES) {
            deal(spikes + first, spare, ends[bin] - first);
        }
    }
}

/* The next batch is on the lowest clock, and ends when some train has had its share. */
static Mark end_of_batch(const Spikes *spikes) {
    const size_t share = size_max(BATCH_ROWS / size_max(spikes->count, 1), LEAST_SHARE);
    Mark end = {INT64_MAX, INFINITY};
    for (size_t i = 0; i < spikes->count; i++) {
        const SpikeTrain *train = &spikes->trains[i];
        const size_t left = train->count - train->taken;
        const Mark own = {train->clock,
                          left > share ? train->times[train->taken + share] : INFINITY};
        end = left > 0 && mark_precedes(own, end) ? own : end;
    }
    return end;
}

/* The caller frees them. */
static SortedSpike *gather(Spikes *spikes, Mark end, size_t *count) {
    SortedSpike *batch = NULL;
    size_t capacity = 0;
    size_t size = 0;
    for (size_t i = 0; i < spikes->count; i++) {
        SpikeTrain *train = &spikes->trains[i];
        size_t next = train->taken;
        for (; train->clock == end.clock && next < train->count && train->times[next] <= end.time;
             next++) {
            if (size == capacity) {
                RESERVE(batch, capacity, size + BATCH_ROWS);
            }
            batch[size++] = (SortedSpike){train->times[next], train->neuron};
        }
        train->taken = next;
    }
    *count = size;
    return batch;
}

void spikes_start_table(Table *table, bool with_clock) {
    table_add_column(table, "time", "s");
    table_add_column(table, "neuron", "");
    if (with_clock) {
        table_add_column(table, CLOCK_COLUMN, "");
    }
}

bool spikes_take(Spikes *spikes, Table *table) {
    enum { TIME, NEURON, CLOCK };
    for (size_t i = 0; !spikes->sorted && i < spikes->count; i++) {
        sort_train(&spikes->trains[i]);
    }
    spikes->sorted = true;
    const Mark end = end_of_batch(spikes);
    size_t count;
    OWNED SortedSpike *batch = gather(spikes, end, &count);
    table_drop_rows(table, table->row_count);
    if (count == 0) {
        return false;
    }
    OWNED SortedSpike *spare = memory_resize(NULL, count, sizeof *spare);
    deal(batch, spare, count);
    insertion_sort(batch, count);
    table_extend(table, count, table->column_count);
    for (size_t row = 0; row < count; row++) {
        table->columns[TIME].cells[row] = batch[row].time;
        table->columns[NEURON].cells[row] = batch[row].neuron;
    }
    if (table->column_count > CLOCK) {
        cells_fill(table->columns[CLOCK].cells, count,
                   end.clock > 0 ? (Cell)end.clock : CELL_MISSING);
    }
    return true;
}
