#include "dsp/filter_range.h"

#include "base/memory.h"
#include "dsp/analytic.h"
#include "dsp/grid.h"
#include "dsp/instantaneous_power.h"
#include "dsp/window_parts.h"

#include <string.h>

/* The longest tile, in margins. The cost of summing filters as spectra grows with its square. */
static const double TILE_MARGINS = 12;
static const double SUMMED_TILE_MARGINS = 5;
/* From this many filters times channels in a mean, it is cheaper to sum them as spectra. */
enum { LEAST_SUMMED = 32 };

/* Filters of one band whose power is summed before it leaves the frequency domain. */
typedef struct {
    BankFilter first;
    InstantaneousPower *power;
} Summed;

/* Filters that are each applied on their own. */
typedef struct {
    size_t count;
    BankFilter filters[FLOAT_LANES];
    Floats weights;
    bool adjacent; /* they are eight bands in a row, of one filter each */
    Analytic *analytic;
} Pack;

struct FilterRange {
    const EstimatorPlan *plan;
    int64_t margin;
    int64_t tile_length;
    Fourier fourier;
    InverseFourier inverse; /* where any are summed */
    size_t bin_count;       /* of the transform, that any filter passes */
    size_t summed_count;
    Summed *summed;
    size_t pack_count;
    Pack *packs;
    Span passed;             /* the bins that the packs' filters pass */
    Span read;               /* and those that the packs read */
    float complex *spectrum; /* over the latter */
    WindowParts parts;
    Floats *sums; /* packs x edges */
    size_t sum_capacity;
};

static Passband *passbands_of(const BankFilter *filters, size_t count) {
    Passband *passbands = NEW(Passband, count);
    for (size_t i = 0; i < count; i++) {
        passbands[i] = filters[i].passband;
    }
    return passbands;
}

static void add_pack(FilterRange *range, const BankFilter *filters, size_t count) {
    OWNED Passband *passbands = passbands_of(filters, count);
    Pack *pack = &range->packs[range->pack_count++];
    *pack = (Pack){.count = count,
                   .adjacent = count == FLOAT_LANES,
                   .analytic = analytic_new(passbands, count, range->fourier.size)};
    for (size_t i = 0; i < count; i++) {
        pack->filters[i] = filters[i];
        pack->weights[i] = (float)filters[i].weight;
        pack->adjacent &= filters[i].band == filters[0].band + i;
        range->passed = span_hull(range->passed, passband_bins(passbands[i], range->fourier.size));
    }
    range->read = span_hull(range->read, analytic_bins(pack->analytic));
}

static void add_filters(FilterRange *range, const BankFilter *filters, size_t count) {
    const EstimatorPlan *plan = range->plan;
    OWNED BankFilter *singles = NEW(BankFilter, count);
    size_t single_count = 0;
    size_t pooled = size_max(plan->track_count / plan->output_count, 1);
    for (size_t first = 0, run; first < count; first += run) {
        for (run = 1; first + run < count && filters[first + run].band == filters[first].band;) {
            run++;
        }
        if (!plan->wants_phase && run > 1 && run * pooled >= LEAST_SUMMED) {
            OWNED Passband *passbands = passbands_of(filters + first, run);
            range->summed[range->summed_count++] = (Summed){
                filters[first], instantaneous_power_new(passbands, run, range->fourier.size)};
        } else {
            memcpy(singles + single_count, filters + first, run * sizeof *filters);
            single_count += run;
        }
    }
    for (size_t first = 0; first < single_count; first += FLOAT_LANES) {
        add_pack(range, singles + first, size_min(single_count - first, FLOAT_LANES));
    }
}

FilterRange *filter_range_new(const EstimatorPlan *plan, const BankFilter *filters, size_t count) {
    size_t margin = 1;
    for (size_t i = 0; i < count; i++) {
        margin = size_max(margin, (size_t)passband_reach(filters[i].passband));
    }
    bool may_sum = filters[count - 1].band - filters[0].band + 1 < count;
    double longest = (may_sum ? SUMMED_TILE_MARGINS : TILE_MARGINS) * (double)margin;
    size_t tiles = (size_t)ceil((double)plan->extent / longest);
    size_t size = fourier_size(divide_up(plan->extent, tiles) + 2 * margin);
    FilterRange *range = NEW(FilterRange, 1);
    *range = (FilterRange){
        .plan = plan,
        .margin = (int64_t)margin,
        .tile_length = (int64_t)(size - 2 * margin),
        .fourier = fourier_new(size),
        .summed = NEW(Summed, plan->band_count),
        .packs = NEW(Pack, divide_up(count, FLOAT_LANES)),
    };
    for (size_t i = 0; i < count; i++) {
        Span bins = passband_bins(filters[i].passband, size);
        range->bin_count = size_max(range->bin_count, size_min((size_t)bins.end, size / 2 + 1));
    }
    add_filters(range, filters, count);
    if (range->summed_count > 0) {
        range->inverse = inverse_fourier_new(size);
    }
    range->spectrum = NEW(float complex, (size_t)span_length(range->read));
    return range;
}

void filter_range_free(FilterRange *range) {
    for (size_t i = 0; i < range->summed_count; i++) {
        instantaneous_power_free(range->summed[i].power);
    }
    for (size_t i = 0; i < range->pack_count; i++) {
        analytic_free(range->packs[i].analytic);
    }
    fourier_free(&range->fourier);
    inverse_fourier_free(&range->inverse);
    window_parts_free(&range->parts);
    free(range->summed);
    free(range->packs);
    free(range->spectrum);
    free(range->sums);
    free(range);
}

/* Transforms a tile of a track with its margins, and returns bin 0 of what the packs read. */
static const float complex *transform(FilterRange *range, Windows windows, Span tile,
                                      size_t track) {
    Fourier *fourier = &range->fourier;
    Span frame = {tile.first - range->margin, tile.end + range->margin};
    Span known = span_overlap(frame, windows.stretch);
    size_t offset = (size_t)(known.first - frame.first);
    size_t count = (size_t)span_length(known);
    memset(fourier->signal, 0, offset * sizeof(float));
    memset(fourier->signal + offset + count, 0, (fourier->size - offset - count) * sizeof(float));
    ring_read_floats(windows.ring, track, known, ring_at(windows.ring, track, known.first),
                     fourier->signal + offset);
    fourier_run(fourier, range->bin_count);
    float complex *spectrum = range->spectrum - range->read.first;
    float gain = (float)range->plan->gains[track];
    fourier_copy(fourier, range->passed, gain, spectrum + range->passed.first);
    return spectrum;
}

/* `power` is the first window's, for one output. Windows lie far apart, so each is visited once. */
VECTORISED static void add_packs_power(const FilterRange *range, float scale, float *power) {
    const FilterRange self = *range;
    size_t band_count = self.plan->band_count;
    size_t stride = self.plan->output_count * band_count;
    const WindowPart *end = self.parts.items + self.parts.count;
    for (const WindowPart *part = self.parts.items; part < end; part++) {
        float *bands = power + part->window * stride;
        float share = scale * part->per_row;
        const Floats *sums = self.sums + part->first_edge;
        size_t sum_count = part->last_edge - part->first_edge;
        for (const Pack *pack = self.packs; pack < self.packs + self.pack_count; pack++) {
            Floats sum = sums[0];
            for (size_t i = 1; i < sum_count; i++) {
                sum += sums[i];
            }
            sum *= pack->weights * share;
            sums += self.parts.edge_count;
            if (pack->adjacent) {
                /* The next output's, which the CPU cannot foresee. */
                __builtin_prefetch(bands + pack->filters[0].band + band_count, 1, 2);
                *(Floats *)(bands + pack->filters[0].band) += sum;
                continue;
            }
            for (size_t lane = 0; lane < pack->count; lane++) {
                bands[pack->filters[lane].band] += sum[lane];
            }
        }
    }
}

static void add_summed_power(FilterRange *range, const Summed *summed, double scale, float *power) {
    const WindowParts *parts = &range->parts;
    size_t stride = range->plan->output_count * range->plan->band_count;
    instantaneous_power_take(summed->power, &range->inverse);
    for (const WindowPart *part = parts->items; part < parts->items + parts->count; part++) {
        int64_t first = parts->edges[part->first_edge];
        double sum = grid_sum(range->inverse.signal + first,
                              (size_t)(parts->edges[part->last_edge] - first));
        power[part->window * stride + summed->first.band] +=
            (float)((sum < 0 ? 0 : sum) * summed->first.weight * scale * part->per_row);
    }
}

static void measure_output(FilterRange *range, Windows windows, Span tile, Pool pool,
                           float *power) {
    for (const size_t *track = pool.tracks; track < pool.tracks + pool.count; track++) {
        const float complex *spectrum = transform(range, windows, tile, *track);
        for (size_t i = 0; i < range->summed_count; i++) {
            instantaneous_power_add(range->summed[i].power, &range->fourier,
                                    range->plan->gains[*track]);
        }
        for (size_t i = 0; i < range->pack_count; i++) {
            analytic_filter(range->packs[i].analytic, spectrum);
            analytic_sums(range->packs[i].analytic, range->sums + i * range->parts.edge_count);
        }
        add_packs_power(range, 1 / (float)pool.count, power);
    }
    for (size_t i = 0; i < range->summed_count; i++) {
        add_summed_power(range, &range->summed[i], 1 / (double)pool.count, power);
    }
}

/* Moves on to the next tile that holds any of the spans, and finds their parts in it. */
static bool next_tile(FilterRange *range, const Span *spans, size_t count, Span *tile) {
    Span rest = {INT64_MAX, INT64_MIN};
    for (size_t i = 0; i < count; i++) {
        if (spans[i].end > tile->end) {
            rest = span_hull(rest, span_overlap(spans[i], (Span){tile->end, INT64_MAX}));
        }
    }
    if (rest.first == INT64_MAX) {
        return false;
    }
    *tile = span_overlap(rest, (Span){rest.first, rest.first + range->tile_length});
    WindowParts *parts = &range->parts;
    bool changed = window_parts_cut(parts, spans, count, *tile, range->margin);
    RESERVE(range->sums, range->sum_capacity, range->pack_count * parts->edge_count);
    for (size_t i = 0; changed && i < range->pack_count; i++) {
        (range->plan->wants_phase ? analytic_plan_points : analytic_plan_sums)(
            range->packs[i].analytic, parts->edges, parts->edge_count);
    }
    return true;
}

void filter_range_measure(FilterRange *range, Windows windows, Span outputs, float *power) {
    const EstimatorPlan *plan = range->plan;
    for (Span tile = {0, INT64_MIN}; next_tile(range, windows.spans, windows.count, &tile);) {
        for (size_t output = (size_t)outputs.first; output < (size_t)outputs.end; output++) {
            measure_output(range, windows, tile, plan->pools[output],
                           power + output * plan->band_count);
        }
    }
}

/* `values` are those of the first look, for one track. */
static void write_looks(const FilterRange *range, const Pack *pack, float complex *values,
                        size_t stride) {
    const WindowParts *parts = &range->parts;
    for (const WindowPart *part = parts->items; part < parts->items + parts->count; part++) {
        Complexes lanes;
        analytic_point(pack->analytic, part->first_edge, &lanes);
        for (size_t lane = 0; lane < pack->count; lane++) {
            values[part->window * stride + pack->filters[lane].component] =
                __builtin_complex(lanes.real[lane], lanes.imaginary[lane]);
        }
    }
}

void filter_range_transform(FilterRange *range, Windows windows, Span tracks,
                            Coefficients coefficients) {
    size_t looks = coefficients.look_count;
    size_t count = windows.count * looks;
    OWNED Span *rows = NEW(Span, count);
    for (size_t i = 0; i < count; i++) {
        Span window = windows.spans[i / looks];
        size_t offset = (2 * (i % looks) + 1) * (size_t)span_length(window) / (2 * looks);
        rows[i] = span_shift((Span){0, 1}, window.first + (int64_t)offset);
    }
    size_t width = coefficients.component_count;
    for (Span tile = {0, INT64_MIN}; next_tile(range, rows, count, &tile);) {
        for (size_t track = (size_t)tracks.first; track < (size_t)tracks.end; track++) {
            const float complex *spectrum = transform(range, windows, tile, track);
            for (const Pack *pack = range->packs; pack < range->packs + range->pack_count; pack++) {
                analytic_filter(pack->analytic, spectrum);
                write_looks(range, pack, coefficients.values + track * width,
                            range->plan->track_count * width);
            }
        }
    }
}
