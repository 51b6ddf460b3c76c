#include "dsp/analytic.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "dsp/fourier.h"

#include <math.h>
#include <stdbool.h>

enum { TAPS = 6, MAX_NODES = 4, HALF_LANES = FLOAT_LANES / 2 };

/* The complex outputs of the eight filters at one time. */
typedef struct {
    Floats low;
    Floats high;
} Lanes;

/* A time at which the outputs are read, as a weighted sum of points of the grid. */
typedef struct {
    size_t first;
    float weights[TAPS];
} Node;

struct Analytic {
    size_t count;
    size_t size;
    size_t points;     /* of the grid */
    double time_scale; /* of the quickest filter */
    int64_t centres[FLOAT_LANES];
    float *gains;           /* filters x points x 2, in the order of the FFT's input */
    float complex *passed;  /* filters x points */
    float complex *outputs; /* lanes x points */
    fftwf_plan plan;
    Lanes *grid;

    Node *nodes;
    size_t node_count;
    size_t node_capacity;
    size_t *ends; /* of each sum's nodes */
    size_t sum_count;
    float complex *carriers; /* points x lanes */
};

static double spline_response(double frequency) {
    double sinc = frequency == 0 ? 1 : sin(M_PI * frequency) / (M_PI * frequency);
    return (sinc * sinc) * (sinc * sinc) * (sinc * sinc);
}

/* Wide enough for the skirts, and for the spline to hold down the images of a flat top. */
static size_t grid_points(Passband passband, size_t size) {
    double rate = 1.15 * passband_width(passband) + 2.5 * (passband.to - passband.from);
    return fourier_size((size_t)(rate * (double)size) + 2);
}

static void set_gains(Analytic *self, size_t lane, Passband passband) {
    Span bins = passband_bins(passband, self->size);
    OWNED double *gains = passband_gains(passband, self->size);
    int64_t points = (int64_t)self->points;
    self->centres[lane] = (bins.first + bins.end) / 2;
    for (int64_t bin = bins.first; bin < bins.end; bin++) {
        int64_t offset = bin - self->centres[lane];
        float *pair = self->gains + 2 * ((int64_t)lane * points + (offset + points) % points);
        pair[0] = pair[1] =
            (float)(gains[bin - bins.first] / spline_response((double)offset / (double)points));
    }
}

Analytic *analytic_new(const Passband *passbands, size_t count, size_t size) {
    Analytic *self = NEW(Analytic, 1);
    *self = (Analytic){.count = count, .size = size, .time_scale = INFINITY};
    for (size_t lane = 0; lane < count; lane++) {
        self->points = size_max(self->points, grid_points(passbands[lane], size));
        self->time_scale = fmin(self->time_scale, passband_time_scale(passbands[lane]));
    }
    self->gains = NEW_ALIGNED(float, 2 * count * self->points);
    self->passed = NEW_ALIGNED(float complex, count * self->points);
    self->outputs = NEW_ALIGNED(float complex, FLOAT_LANES * self->points);
    self->grid = NEW_ALIGNED(Lanes, self->points);
    int points = (int)self->points;
    self->plan = fftwf_plan_many_dft(1, &points, (int)count, self->passed, NULL, 1, points,
                                     self->outputs, NULL, 1, points, FFTW_BACKWARD, FFTW_ESTIMATE);
    for (size_t lane = 0; lane < count; lane++) {
        set_gains(self, lane, passbands[lane]);
    }
    return self;
}

void analytic_free(Analytic *analytic) {
    fftwf_destroy_plan(analytic->plan);
    free(analytic->gains);
    free(analytic->passed);
    free(analytic->outputs);
    free(analytic->grid);
    free(analytic->nodes);
    free(analytic->ends);
    free(analytic->carriers);
    free(analytic);
}

Span analytic_bins(const Analytic *analytic) {
    Span half = {-(int64_t)analytic->points / 2, (int64_t)analytic->points / 2};
    Span bins = span_shift(half, analytic->centres[0]);
    for (size_t lane = 1; lane < analytic->count; lane++) {
        bins = span_hull(bins, span_shift(half, analytic->centres[lane]));
    }
    return bins;
}

/* Four points of four filters, each complex value being moved as one word. */
VECTOR_INLINE void transpose(const float complex *outputs, size_t stride, Floats *grid) {
    Longs a = *(const Longs *)outputs;
    Longs b = *(const Longs *)(outputs + stride);
    Longs c = *(const Longs *)(outputs + 2 * stride);
    Longs d = *(const Longs *)(outputs + 3 * stride);
    Longs even_ab = __builtin_shufflevector(a, b, 0, 4, 2, 6);
    Longs odd_ab = __builtin_shufflevector(a, b, 1, 5, 3, 7);
    Longs even_cd = __builtin_shufflevector(c, d, 0, 4, 2, 6);
    Longs odd_cd = __builtin_shufflevector(c, d, 1, 5, 3, 7);
    grid[0] = (Floats)__builtin_shufflevector(even_ab, even_cd, 0, 1, 4, 5);
    grid[2] = (Floats)__builtin_shufflevector(odd_ab, odd_cd, 0, 1, 4, 5);
    grid[4] = (Floats)__builtin_shufflevector(even_ab, even_cd, 2, 3, 6, 7);
    grid[6] = (Floats)__builtin_shufflevector(odd_ab, odd_cd, 2, 3, 6, 7);
}

VECTORISED void analytic_filter(Analytic *analytic, const float complex *spectrum) {
    size_t points = analytic->points;
    size_t half = points / FLOAT_LANES; /* of a filter's bins, in vectors */
    for (size_t lane = 0; lane < analytic->count; lane++) {
        const Floats *above = (const Floats *)(spectrum + analytic->centres[lane]);
        const Floats *below = above - half;
        const Floats *gains = (const Floats *)analytic->gains + 2 * half * lane;
        Floats *passed = (Floats *)analytic->passed + 2 * half * lane;
        for (size_t i = 0; i < half; i++) {
            passed[i] = gains[i] * above[i];
            passed[half + i] = gains[half + i] * below[i];
        }
    }
    fftwf_execute(analytic->plan);
    const float complex *outputs = analytic->outputs;
    Floats *grid = (Floats *)analytic->grid;
    size_t first = analytic->nodes[0].first / HALF_LANES * HALF_LANES;
    size_t end = analytic->nodes[analytic->node_count - 1].first + TAPS;
    for (size_t t = first; t < end; t += HALF_LANES) {
        transpose(outputs + t, points, grid + 2 * t);
        transpose(outputs + HALF_LANES * points + t, points, grid + 2 * t + 1);
    }
}

static double fifth(double x) {
    return (x * x) * (x * x) * x;
}

static void add_node(Analytic *self, double row, double scale) {
    double place = row * (double)self->points / (double)self->size;
    double whole = floor(place);
    RESERVE(self->nodes, self->node_capacity, self->node_count + 1);
    Node *node = &self->nodes[self->node_count++];
    node->first = (size_t)whole + 1 - TAPS / 2;
    for (size_t side = 0; side < 2; side++) {
        double x = side ? place - whole : whole + 1 - place;
        double pieces[] = {fifth(x), fifth(x + 1) - 6 * fifth(x),
                           fifth(x + 2) - 6 * fifth(x + 1) + 15 * fifth(x)};
        for (size_t i = 0; i < COUNT_OF(pieces); i++) {
            node->weights[side ? TAPS - 1 - i : i] = (float)(pieces[i] * scale / 120);
        }
    }
}

/* Gauss's rule for a sum over `length` rows. Its nodes are the roots of a discrete Chebyshev
 * polynomial, whose recurrence has the coefficients b1, b2 and b3. Its weights are positive, so a
 * sum of power is never negative, even beside a huge artefact. */
static void add_rule(Analytic *self, double first, double length, size_t order) {
    double b[MAX_NODES] = {0};
    for (size_t k = 1; k < order; k++) {
        double square = (double)(k * k);
        b[k] = square * (length * length - square) / (4 * (4 * square - 1));
    }
    /* Up to four nodes lie at +-sqrt(outer) and +-sqrt(inner), of which the latter may coincide. */
    double half = (b[1] + b[2] + b[3]) / 2;
    double outer = half + sqrt(half * half - b[1] * b[3]);
    double inner = order == MAX_NODES ? 2 * half - outer : 0;
    double outer_share = order > 1 ? (b[1] - inner) / (outer - inner) : 0;
    double middle = first + (length - 1) / 2;
    for (size_t i = 0; i < order; i++) {
        bool is_outer = order > 1 && (i == 0 || i == order - 1);
        double share = is_outer ? outer_share / 2 : (1 - outer_share) / (order % 2 ? 1 : 2);
        double distance = sqrt(is_outer ? outer : inner);
        add_node(self, middle + (2 * i < order ? -distance : distance), sqrt(share * length));
    }
}

/* Each order is good to about 1e-5 over this many of the filter's time scales. */
static const double RULE_SPANS[MAX_NODES + 1] = {0, 0.01, 0.33, 0.85, 1.3};

static void add_sum(Analytic *self, Span rows) {
    size_t length = (size_t)span_length(rows);
    size_t longest = size_max(MAX_NODES, (size_t)(RULE_SPANS[MAX_NODES] * self->time_scale));
    size_t pieces = divide_up(length, longest);
    for (size_t i = 0; i < pieces; i++) {
        size_t first = length * i / pieces;
        size_t size = length * (i + 1) / pieces - first;
        size_t order = 1;
        while (order < size_min(size, MAX_NODES) &&
               (double)size > RULE_SPANS[order] * self->time_scale) {
            order++;
        }
        add_rule(self, (double)rows.first + (double)first, (double)size, order);
    }
}

void analytic_plan_sums(Analytic *analytic, const int64_t *edges, size_t edge_count) {
    analytic->node_count = 0;
    analytic->sum_count = edge_count - 1;
    RESIZE(analytic->ends, edge_count);
    for (size_t i = 0; i + 1 < edge_count; i++) {
        add_sum(analytic, (Span){edges[i], edges[i + 1]});
        analytic->ends[i] = analytic->node_count;
    }
}

void analytic_plan_points(Analytic *analytic, const int64_t *rows, size_t count) {
    analytic->node_count = 0;
    RESIZE(analytic->carriers, count * FLOAT_LANES);
    for (size_t i = 0; i < count; i++) {
        add_node(analytic, (double)rows[i], 1);
        for (size_t lane = 0; lane < FLOAT_LANES; lane++) {
            int64_t turn = analytic->centres[lane] * rows[i] % (int64_t)analytic->size;
            analytic->carriers[i * FLOAT_LANES + lane] =
                cexpf(I * (float)(2 * M_PI * (double)turn / (double)analytic->size));
        }
    }
}

VECTOR_INLINE Lanes interpolate(const Lanes *grid, const Node *node) {
    const Lanes *taps = grid + node->first;
    Lanes sum = {node->weights[0] * taps[0].low, node->weights[0] * taps[0].high};
#pragma GCC unroll TAPS
    for (size_t i = 1; i < TAPS; i++) {
        sum.low += node->weights[i] * taps[i].low;
        sum.high += node->weights[i] * taps[i].high;
    }
    return sum;
}

VECTORISED void analytic_sums(const Analytic *analytic, Floats *sums) {
    const Analytic self = *analytic;
    const Node *node = self.nodes;
    for (size_t i = 0; i < self.sum_count; i++) {
        Floats low = {0};
        Floats high = {0};
        for (const Node *end = self.nodes + self.ends[i]; node < end; node++) {
            Lanes z = interpolate(self.grid, node);
            low += z.low * z.low;
            high += z.high * z.high;
        }
        sums[i] = __builtin_shufflevector(low, high, 0, 2, 4, 6, 8, 10, 12, 14) +
                  __builtin_shufflevector(low, high, 1, 3, 5, 7, 9, 11, 13, 15);
    }
}

VECTORISED void analytic_point(const Analytic *analytic, size_t point,
                               float complex values[FLOAT_LANES]) {
    Lanes z = interpolate(analytic->grid, &analytic->nodes[point]);
    const Floats *carriers = (const Floats *)(analytic->carriers + point * FLOAT_LANES);
    ((Floats *)values)[0] = complex_products(z.low, carriers[0]);
    ((Floats *)values)[1] = complex_products(z.high, carriers[1]);
}
