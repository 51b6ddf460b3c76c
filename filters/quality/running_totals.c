#include "quality/running_totals.h"

#include "base/memory.h"
#include "dsp/grid.h"

#include <float.h>
#include <string.h>

enum { CHUNK_VALUES = 2048, MIN_CHUNK_ROWS = 16, MIN_PIECE_ROWS = 16 };

/* Rows are taken several at a time where that fills whole vectors, so a channel may have several
 * lanes: lane i belongs to channel i % channel_count. */
typedef struct {
    Doubles level; /* the piece's first finite sample, from which its sums are taken */
    Doubles count;
    Doubles sum;
    Doubles squares;
    Doubles step_squares;
    Doubles repeats;
} PieceLanes;

typedef struct {
    Doubles min;
    Doubles max;
    Doubles repeats_at_min;
    Doubles repeats_at_max;
} RangeLanes;

typedef struct {
    double count;
    double mean;
    double squares; /* about the mean */
} Spread;

typedef struct {
    Spread spread;
    double repeats;
    double last;
    double weight; /* the rows of the pieces in which it changes */
    double log_variances;
    double log_steps;
} ChannelSums;

struct RunningTotals {
    Layout layout;
    size_t vector_count;
    PieceLanes *pieces;
    RangeLanes *ranges;
    ChannelSums *channels;
    Similarity similarity;

    size_t piece_rows;
    size_t piece_filled; /* before the chunk */
    size_t chunk_rows;
    size_t chunk_filled;
    double *values; /* the row before the chunk, and then the chunk */
};

static void fill_missing(double *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        values[i] = NAN;
    }
}

RunningTotals *running_totals_new(Layout layout, size_t piece_rows) {
    RunningTotals *self = NEW(RunningTotals, 1);
    size_t channel_count = layout.channel_count;
    size_t lane_count = channel_count;
    while (lane_count % DOUBLE_LANES != 0) {
        lane_count += channel_count;
    }
    self->layout = layout;
    self->vector_count = lane_count / DOUBLE_LANES;
    self->pieces = NEW_ALIGNED(PieceLanes, self->vector_count);
    self->ranges = NEW_ALIGNED(RangeLanes, self->vector_count);
    self->channels = NEW(ChannelSums, channel_count);
    self->similarity = similarity_new(channel_count, piece_rows);
    self->piece_rows = self->similarity.spacing * SIMILARITY_POINTS;
    self->chunk_rows = size_max(grid_width(CHUNK_VALUES / channel_count), MIN_CHUNK_ROWS);
    self->values = NEW(double, (self->chunk_rows + 1) * channel_count);
    fill_missing(self->values, channel_count);
    for (size_t v = 0; v < self->vector_count; v++) {
        self->ranges[v].min += INFINITY;
        self->ranges[v].max -= INFINITY;
    }
    return self;
}

void running_totals_free(RunningTotals *running) {
    if (running) {
        free(running->pieces);
        free(running->ranges);
        free(running->channels);
        free(running->values);
        similarity_free(&running->similarity);
        free(running);
    }
}

VECTOR_INLINE Doubles only(Longs mask, Doubles x) {
    return (Doubles)(mask & (Longs)x);
}

VECTOR_INLINE Longs is_finite(Doubles x) {
    return doubles_magnitude(x) <= FLT_MAX;
}

/* A lane's samples in the chunk, `stride` apart, and those one row earlier. */
typedef struct {
    const double *now;
    const double *before;
    size_t stride;
    size_t end;
} LaneSamples;

VECTOR_INLINE void add_to_piece(PieceLanes *to, LaneSamples samples) {
    PieceLanes piece = *to;
    for (size_t i = 0; i < samples.end; i += samples.stride) {
        Doubles x = *(const Doubles *)(samples.now + i);
        Doubles step = x - *(const Doubles *)(samples.before + i);
        Longs finite = is_finite(x);
        piece.level = doubles_select(piece.count > 0, piece.level, x);
        Doubles distance = only(finite, x - piece.level);
        piece.repeats += only(step == 0, doubles_of(1));
        step = only(is_finite(step), step);
        piece.count += only(finite, doubles_of(1));
        piece.sum += distance;
        piece.squares += distance * distance;
        piece.step_squares += step * step;
    }
    *to = piece;
}

VECTOR_INLINE void add_to_range(RangeLanes *to, LaneSamples samples) {
    RangeLanes range = *to;
    Longs reached = {0};
    for (size_t i = 0; i < samples.end; i += samples.stride) {
        Doubles x = *(const Doubles *)(samples.now + i);
        reached |= (x <= range.min) | (x >= range.max);
    }
    bool any = reached[0] | reached[1] | reached[2] | reached[3];
    for (size_t i = 0; any && i < samples.end; i += samples.stride) {
        Doubles x = *(const Doubles *)(samples.now + i);
        x = doubles_select(is_finite(x), x, doubles_of(NAN));
        Doubles repeat = only(x == *(const Doubles *)(samples.before + i), doubles_of(1));
        range.repeats_at_min = only(~(x < range.min), range.repeats_at_min);
        range.repeats_at_max = only(~(x > range.max), range.repeats_at_max);
        range.min = doubles_min(x, range.min);
        range.max = doubles_max(x, range.max);
        range.repeats_at_min += only(x == range.min, repeat);
        range.repeats_at_max += only(x == range.max, repeat);
    }
    *to = range;
}

VECTORISED static void add_lanes(const RunningTotals *self, size_t value_count) {
    for (size_t v = 0; v < self->vector_count; v++) {
        const double *before = self->values + v * DOUBLE_LANES;
        LaneSamples samples = {before + self->layout.channel_count, before,
                               self->vector_count * DOUBLE_LANES, value_count};
        add_to_piece(&self->pieces[v], samples);
        add_to_range(&self->ranges[v], samples);
    }
}

static void add_chunk(RunningTotals *self) {
    size_t channel_count = self->layout.channel_count;
    size_t count = self->chunk_filled * channel_count;
    double *chunk = self->values + channel_count;
    fill_missing(chunk + count, grid_width(self->chunk_filled) * channel_count - count);
    add_lanes(self, count);
    similarity_add(&self->similarity, chunk, self->piece_filled, self->chunk_filled);
    memmove(self->values, self->values + count, channel_count * sizeof(double));
    self->piece_filled += self->chunk_filled;
    self->chunk_filled = 0;
}

static void merge_spread(Spread *to, Spread more) {
    if (more.count > 0) {
        double count = to->count + more.count;
        double distance = more.mean - to->mean;
        to->squares += more.squares + distance * distance * to->count * more.count / count;
        to->mean += distance * (more.count / count);
        to->count = count;
    }
}

static void end_piece(RunningTotals *self) {
    size_t channel_count = self->layout.channel_count;
    for (size_t c = 0; c < channel_count; c++) {
        Spread piece = {0};
        double steps = 0;
        for (size_t lane = c; lane < self->vector_count * DOUBLE_LANES; lane += channel_count) {
            const PieceLanes *lanes = &self->pieces[lane / DOUBLE_LANES];
            size_t i = lane % DOUBLE_LANES;
            double shift = lanes->sum[i] / lanes->count[i];
            merge_spread(&piece, (Spread){lanes->count[i], lanes->level[i] + shift,
                                          fmax(lanes->squares[i] - shift * lanes->sum[i], 0)});
            steps += lanes->step_squares[i];
            self->channels[c].repeats += lanes->repeats[i];
        }
        ChannelSums *sums = &self->channels[c];
        merge_spread(&sums->spread, piece);
        sums->last = self->values[c];
        if (piece.count >= MIN_PIECE_ROWS && piece.squares > 0 && steps > 0) {
            sums->weight += piece.count;
            sums->log_variances += piece.count * log(piece.squares / piece.count);
            sums->log_steps += piece.count * log(steps / piece.count / 2);
        }
    }
    similarity_end_piece(&self->similarity, self->piece_filled);
    memset(self->pieces, 0, self->vector_count * sizeof(PieceLanes));
    self->piece_filled = 0;
}

void running_totals_add(RunningTotals *running, Rows rows) {
    Layout layout = running->layout;
    for (size_t first = 0; first < rows.count;) {
        size_t full = size_min(running->chunk_rows, running->piece_rows - running->piece_filled);
        Rows part = rows_part(rows, layout, first, full - running->chunk_filled);
        values_load(running->values + (running->chunk_filled + 1) * layout.channel_count,
                    layout.type, part.samples, part.count * layout.channel_count);
        first += part.count;
        running->chunk_filled += part.count;
        if (running->chunk_filled == full) {
            add_chunk(running);
        }
        if (running->piece_filled == running->piece_rows) {
            end_piece(running);
        }
    }
}

void running_totals_break(RunningTotals *running) {
    add_chunk(running);
    if (running->piece_filled > 0) {
        end_piece(running);
    }
    fill_missing(running->values, running->layout.channel_count);
}

Totals running_totals_of(const RunningTotals *running, size_t channel) {
    const ChannelSums *sums = &running->channels[channel];
    Totals totals = {
        .count = sums->spread.count,
        .mean = sums->spread.count > 0 ? sums->spread.mean : NAN,
        .sd = sqrt(sums->spread.squares / sums->spread.count),
        .min = NAN,
        .max = NAN,
        .repeats = sums->repeats,
        .last = sums->last,
        .amplitude = exp(sums->log_variances / sums->weight / 2),
        .noise = exp(sums->log_steps / sums->weight / 2),
    };
    for (size_t lane = channel; lane < running->vector_count * DOUBLE_LANES;
         lane += running->layout.channel_count) {
        const RangeLanes *range = &running->ranges[lane / DOUBLE_LANES];
        size_t i = lane % DOUBLE_LANES;
        if (range->min[i] <= range->max[i] && !(range->min[i] > totals.min)) {
            totals.repeats_at_min = range->repeats_at_min[i] +
                                    (range->min[i] == totals.min ? totals.repeats_at_min : 0);
            totals.min = range->min[i];
        }
        if (range->min[i] <= range->max[i] && !(range->max[i] < totals.max)) {
            totals.repeats_at_max = range->repeats_at_max[i] +
                                    (range->max[i] == totals.max ? totals.repeats_at_max : 0);
            totals.max = range->max[i];
        }
    }
    return totals;
}

const Similarity *running_totals_similarity(const RunningTotals *running) {
    return &running->similarity;
}
