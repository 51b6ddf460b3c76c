#include "dsp/channel_statistics.h"

#include "base/memory.h"
#include "dsp/grid.h"

#include <float.h>

/* The totals of four channels. */
typedef struct {
    Doubles level; /* the first finite sample, from which the sums are taken; NaN until then */
    Doubles count;
    Doubles sum;
    Doubles squares;
    Doubles min;
    Doubles max;
    Doubles repeats_at_min;
    Doubles repeats_at_max;
    Doubles previous;
    Doubles run;
    Doubles flat;
} Lanes;

struct ChannelStatistics {
    Layout layout;
    double flat_run;
    size_t vector_count;
    Lanes *lanes;
    size_t chunk;
    Doubles *grid;
    size_t row_count;
};

ChannelStatistics *channel_statistics_new(Layout layout, double flat_run) {
    ChannelStatistics *self = NEW(ChannelStatistics, 1);
    self->layout = layout;
    self->flat_run = flat_run;
    self->vector_count = grid_width(layout.channel_count) / DOUBLE_LANES;
    self->lanes = NEW_ALIGNED(Lanes, self->vector_count);
    self->chunk = grid_chunk(layout.channel_count);
    self->grid = NEW_ALIGNED(Doubles, self->chunk * self->vector_count);
    for (size_t v = 0; v < self->vector_count; v++) {
        self->lanes[v].level += NAN;
        self->lanes[v].min += INFINITY;
        self->lanes[v].max -= INFINITY;
    }
    channel_statistics_break(self);
    return self;
}

void channel_statistics_free(ChannelStatistics *statistics) {
    free(statistics->lanes);
    free(statistics->grid);
    free(statistics);
}

void channel_statistics_break(ChannelStatistics *statistics) {
    for (size_t v = 0; v < statistics->vector_count; v++) {
        statistics->lanes[v].previous += NAN;
    }
}

VECTOR_INLINE Doubles only(Longs mask, Doubles x) {
    return (Doubles)(mask & (Longs)x);
}

VECTOR_INLINE void add_sample(Lanes *lanes, Doubles sample, double flat_run) {
    const Doubles one = {1, 1, 1, 1};
    Longs finite = doubles_magnitude(sample) <= FLT_MAX;
    Doubles x = doubles_select(finite, sample, one * NAN);
    lanes->level = doubles_select(lanes->count > 0, lanes->level, x);
    Doubles distance = only(finite, x - lanes->level);
    lanes->count += only(finite, one);
    lanes->sum += distance;
    lanes->squares += distance * distance;

    Longs repeats = x == lanes->previous;
    Longs lower = x < lanes->min;
    Longs higher = x > lanes->max;
    Doubles repeat = only(repeats, one);
    lanes->repeats_at_min = only(~lower, lanes->repeats_at_min + only(x == lanes->min, repeat));
    lanes->repeats_at_max = only(~higher, lanes->repeats_at_max + only(x == lanes->max, repeat));
    lanes->min = doubles_select(lower, x, lanes->min);
    lanes->max = doubles_select(higher, x, lanes->max);

    lanes->previous = x;
    lanes->run = only(repeats, lanes->run) + 1;
    lanes->flat += only(lanes->run == flat_run, lanes->run) + only(lanes->run > flat_run, one);
}

VECTORISED static void add_grid(const ChannelStatistics *statistics, size_t count) {
    const ChannelStatistics self = *statistics;
    for (size_t v = 0; v < self.vector_count; v++) {
        Lanes lanes = self.lanes[v];
        for (size_t i = 0; i < count; i++) {
            add_sample(&lanes, self.grid[i * self.vector_count + v], self.flat_run);
        }
        self.lanes[v] = lanes;
    }
}

void channel_statistics_add(ChannelStatistics *statistics, Rows rows) {
    for (size_t first = 0; first < rows.count; first += statistics->chunk) {
        Rows part = rows_part(rows, statistics->layout, first, statistics->chunk);
        grid_load((double *)statistics->grid, statistics->layout, part);
        add_grid(statistics, part.count);
    }
    statistics->row_count += rows.count;
}

size_t channel_statistics_row_count(const ChannelStatistics *statistics) {
    return statistics->row_count;
}

Findings channel_statistics_findings(const ChannelStatistics *statistics, size_t channel) {
    const Lanes *lanes = &statistics->lanes[channel / DOUBLE_LANES];
    size_t lane = channel % DOUBLE_LANES;
    double rows = (double)statistics->row_count;
    double count = lanes->count[lane];
    Findings found = {NAN, NAN, NAN, NAN, lanes->flat[lane] / rows, 0, (rows - count) / rows};
    if (count > 0) {
        double shift = lanes->sum[lane] / count;
        found.mean = lanes->level[lane] + shift;
        found.sd = sqrt(fmax(lanes->squares[lane] / count - shift * shift, 0));
        found.min = lanes->min[lane];
        found.max = lanes->max[lane];
    }
    if (found.min < found.max) {
        found.clipped = (lanes->repeats_at_min[lane] + lanes->repeats_at_max[lane]) / rows;
    }
    return found;
}
