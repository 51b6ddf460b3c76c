#include "formats/spikes.h"

#include "base/memory.h"

enum { BATCH_ROWS = 1 << 14, FEW_SPIKES = 24, MOST_BINS = 1 << 11 };

bool spikes_are_wanted(const Selection *selection) {
    bool wanted = selection->streams.count == 0;
    for (size_t i = 0; i < selection->streams.count; i++) {
        wanted |= strcasestr(SPIKES_TABLE, selection->streams.items[i]) != NULL;
    }
    return wanted;
}

uint32_t spikes_add_neuron(Spikes *spikes, Cell name) {
    RESERVE(spikes->neurons, spikes->neuron_capacity, spikes->neuron_count + 1);
    spikes->neurons[spikes->neuron_count] = name;
    return (uint32_t)spikes->neuron_count++;
}

void spikes_add(Spikes *spikes, const Selection *selection, Spike spike) {
    if (!isfinite(spike.time) || !selection_holds(selection, spike.time)) {
        return;
    }
    if (spikes->count == spikes->capacity) {
        RESERVE(spikes->items, spikes->capacity, spikes->count + 1);
    }
    spikes->items[spikes->count++] = spike;
}

void spikes_free(Spikes *spikes) {
    free(spikes->items);
    free(spikes->neurons);
    *spikes = (Spikes){0};
}

static bool precedes(const Spike *a, const Spike *b) {
    return a->clock != b->clock ? a->clock < b->clock : a->time < b->time;
}

static void sort_few(Spike *spikes, size_t count) {
    for (size_t i = 1; i < count; i++) {
        const Spike spike = spikes[i];
        size_t place = i;
        for (; place > 0 && precedes(&spike, &spikes[place - 1]); place--) {
            spikes[place] = spikes[place - 1];
        }
        spikes[place] = spike;
    }
}

/* Equal parts of the range of the clocks or, on one clock, of the times. */
typedef struct {
    bool by_clock;
    Interval range;
    size_t count;
} Bins;

/* Halves are taken so that no distance overflows. */
static size_t bin_of(const Bins *bins, const Spike *spike) {
    const double key = bins->by_clock ? spike->clock : spike->time;
    const double share =
        (key / 2 - bins->range.from / 2) / (bins->range.to / 2 - bins->range.from / 2);
    return (size_t)(int)(share * (double)(bins->count - 1));
}

/* A stable bucket sort. Spikes are spread evenly in time, so two or three rounds are enough. */
static void sort(Spike *spikes, Spike *spare, size_t count) {
    if (count <= FEW_SPIKES) {
        sort_few(spikes, count);
        return;
    }
    Interval times = {spikes->time, spikes->time};
    bool sorted = true;
    uint32_t first_clock = spikes->clock;
    uint32_t last_clock = spikes->clock;
    for (const Spike *spike = spikes + 1; spike < spikes + count; spike++) {
        sorted &= !precedes(spike, spike - 1);
        times.from = spike->time < times.from ? spike->time : times.from;
        times.to = spike->time > times.to ? spike->time : times.to;
        first_clock = spike->clock < first_clock ? spike->clock : first_clock;
        last_clock = spike->clock > last_clock ? spike->clock : last_clock;
    }
    if (sorted || (first_clock == last_clock && times.from / 2 == times.to / 2)) {
        return;
    }
    const bool by_clock = first_clock < last_clock;
    const Bins bins = {by_clock, by_clock ? (Interval){first_clock, last_clock} : times,
                       size_min(count / 2, MOST_BINS)};
    OWNED size_t *ends = NEW(size_t, bins.count + 1);
    for (size_t i = 0; i < count; i++) {
        ends[bin_of(&bins, &spikes[i]) + 1]++;
    }
    for (size_t bin = 1; bin < bins.count; bin++) {
        ends[bin] += ends[bin - 1];
    }
    for (size_t i = 0; i < count; i++) {
        spare[ends[bin_of(&bins, &spikes[i])]++] = spikes[i];
    }
    for (size_t bin = 0, first = 0; bin < bins.count; first = ends[bin++]) {
        memcpy(spikes + first, spare + first, (ends[bin] - first) * sizeof *spikes);
        sort(spikes + first, spare + first, ends[bin] - first);
    }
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
    if (spikes->taken == 0) {
        OWNED Spike *spare = NEW(Spike, spikes->count);
        sort(spikes->items, spare, spikes->count);
    }
    const size_t count = size_min(spikes->count - spikes->taken, BATCH_ROWS);
    table_drop_rows(table, table->row_count);
    table_extend(table, count, table->column_count);
    for (size_t row = 0; row < count; row++) {
        const Spike *spike = &spikes->items[spikes->taken + row];
        table->columns[TIME].cells[row] = spike->time;
        table->columns[NEURON].cells[row] = spikes->neurons[spike->neuron];
        if (table->column_count > CLOCK) {
            table->columns[CLOCK].cells[row] = spike->clock > 0 ? spike->clock : CELL_MISSING;
        }
    }
    spikes->taken += count;
    return count > 0;
}
