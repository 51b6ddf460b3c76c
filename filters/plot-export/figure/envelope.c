#include "plot-export/figure/envelope.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "base/simd_math.h"

enum { MAX_BINS = 2048, MAX_DOUBLINGS = 62, FIRST_CHANNEL = 2 };

static double *extremes_of(const Envelope *envelope, size_t bin) {
    return envelope->extremes + 2 * bin * envelope->signal->channel_count;
}

/* A NaN fails both comparisons, and so is passed over. */
VECTORISED static void widen(double *extremes, const double *least, const double *greatest,
                             size_t channels, size_t rows) {
    double *lows = extremes;
    double *highs = extremes + channels;
    for (size_t row = 0; row < rows; row++, least += channels, greatest += channels) {
        for (size_t c = 0; c < channels; c += DOUBLE_LANES) {
            size_t n = size_min(DOUBLE_LANES, channels - c);
            doubles_store(lows + c,
                          doubles_min(doubles_load(least + c, n), doubles_load(lows + c, n)), n);
            doubles_store(highs + c,
                          doubles_max(doubles_load(greatest + c, n), doubles_load(highs + c, n)),
                          n);
        }
    }
}

static bool is_same(const Bin *a, const Bin *b) {
    return a->clock == b->clock && a->number == b->number;
}

static void double_bins(Envelope *envelope) {
    size_t channels = envelope->signal->channel_count;
    size_t count = 0;
    for (size_t i = 0; i < envelope->count; i++) {
        Bin bin = envelope->bins[i];
        const double *extremes = extremes_of(envelope, i);
        bin.number >>= 1;
        if (count > 0 && is_same(&bin, &envelope->bins[count - 1])) {
            envelope->bins[count - 1].last_time = bin.last_time;
            widen(extremes_of(envelope, count - 1), extremes, extremes + channels, channels, 1);
        } else {
            memmove(extremes_of(envelope, count), extremes, 2 * channels * sizeof *extremes);
            envelope->bins[count++] = bin;
        }
    }
    envelope->count = count;
    envelope->doublings++;
}

static size_t first_kept(const Envelope *envelope) {
    if (isnan(envelope->span) || envelope->count == 0) {
        return 0;
    }
    const Bin *latest = &envelope->bins[envelope->count - 1];
    size_t first = envelope->count - 1;
    while (first > 0 && envelope->bins[first - 1].clock == latest->clock &&
           envelope->bins[first - 1].last_time > latest->last_time - envelope->span) {
        first--;
    }
    return first;
}

static void make_room(Envelope *envelope) {
    size_t old = first_kept(envelope);
    envelope->count -= old;
    memmove(envelope->bins, envelope->bins + old, envelope->count * sizeof(Bin));
    memmove(envelope->extremes, extremes_of(envelope, old),
            envelope->count * 2 * envelope->signal->channel_count * sizeof(double));
    if (old < MAX_BINS / 8) {
        double_bins(envelope);
    }
}

static void start_bin(Envelope *envelope, Bin bin) {
    size_t channels = envelope->signal->channel_count;
    double *extremes = extremes_of(envelope, envelope->count);
    for (size_t c = 0; c < channels; c++) {
        extremes[c] = INFINITY;
        extremes[channels + c] = -INFINITY;
    }
    envelope->bins[envelope->count++] = bin;
}

bool envelope_add(Envelope *envelope, const Block *block, Error *err) {
    const Signal *signal = envelope->signal;
    size_t channels = signal->channel_count;
    if (!envelope->bins) {
        envelope->bins = NEW(Bin, MAX_BINS);
        envelope->extremes = NEW(double, channels * 2 * MAX_BINS);
    }
    RESERVE(envelope->values, envelope->value_capacity, block->count * channels);
    block_values(block, signal, envelope->values);
    int64_t first = llround(block->origin * signal->rate) + block->start;
    for (size_t row = 0; row < block->count;) {
        if (envelope->count == MAX_BINS) {
            make_room(envelope);
            if (envelope->doublings == MAX_DOUBLINGS) {
                return FAIL(err,
                            "the signal has too many clocks to draw; choose some with --where");
            }
            continue;
        }
        int64_t position = first + (int64_t)row;
        int64_t width = (int64_t)1 << envelope->doublings;
        size_t rows = size_min(block->count - row, (size_t)(width - (position & (width - 1))));
        Bin bin = {block->clock, position >> envelope->doublings, block_time(block, signal, row),
                   0};
        if (envelope->count == 0 || !is_same(&bin, &envelope->bins[envelope->count - 1])) {
            start_bin(envelope, bin);
        }
        const double *values = envelope->values + row * channels;
        widen(extremes_of(envelope, envelope->count - 1), values, values, channels, rows);
        row += rows;
        envelope->bins[envelope->count - 1].last_time = block_time(block, signal, row - 1);
    }
    return true;
}

static void add_row(Table *table, double time, int64_t clock, const double *values) {
    size_t row = table_add_rows(table, 1);
    table->columns[0].cells[row] = time;
    table->columns[1].cells[row] = (Cell)clock;
    for (size_t c = 0; values && FIRST_CHANNEL + c < table->column_count; c++) {
        table->columns[FIRST_CHANNEL + c].cells[row] = isinf(values[c]) ? CELL_MISSING : values[c];
    }
}

void envelope_tabulate(const Envelope *envelope, Table *table) {
    const Signal *signal = envelope->signal;
    table_add_column(table, "time", "s");
    table_add_column(table, CLOCK_COLUMN, "");
    for (size_t c = 0; c < signal->channel_count; c++) {
        table_add_column(table, signal->channels[c].name, signal->channels[c].unit);
    }
    size_t first = first_kept(envelope);
    for (size_t i = first; i < envelope->count; i++) {
        const Bin *bin = &envelope->bins[i];
        if (i > first && bin->clock == bin[-1].clock && bin->number != bin[-1].number + 1) {
            add_row(table, bin->first_time, bin->clock, NULL);
        }
        add_row(table, bin->first_time, bin->clock, extremes_of(envelope, i));
        if (bin->last_time > bin->first_time) {
            add_row(table, bin->last_time, bin->clock,
                    extremes_of(envelope, i) + signal->channel_count);
        }
    }
}

void envelope_free(Envelope *envelope) {
    free(envelope->bins);
    free(envelope->extremes);
    free(envelope->values);
}
