#include "dsp/analytic.h"

#include "base/memory.h"
#include "base/scalar.h"

#include <math.h>
#include <stdbool.h>

enum { TAPS = 6, MAX_NODES = 4 };

/* A time at which the outputs are read, as a weighted sum of points of the grid. */
typedef struct {
    size_t first;
    float weights[TAPS];
} Node;

struct Analytic {
    size_t size;
    double time_scale; /* of the quickest filter */
    int64_t centres[FLOAT_LANES];
    LaneFourier inverse; /* whose size is the points of the grid */
    Floats *gains;       /* from half that many bins below the centres */
    Complexes *grid;

    Node *nodes;
    size_t node_count;
    size_t node_capacity;
    size_t *ends; /* of each sum's nodes */
    size_t sum_count;
    Complexes *carriers; /* at each point that is read */
};

static double spline_response(double frequency) {
    double sinc = frequency == 0 ? 1 : sin(M_PI * frequency) / (M_PI * frequency);
    return (sinc * sinc) * (sinc * sinc) * (sinc * sinc);
}

/* Wide enough for the skirts, and for the spline to hold down the images of a flat top. */
static size_t grid_points(Passband passband, size_t size) {
    double rate = 1.15 * passband_width(passband) + 2.5 * (passband.to - passband.from);
    return (size_t)(rate * (double)size) + 2;
}

static void set_gains(Analytic *self, size_t lane, Passband passband) {
    Span bins = passband_bins(passband, self->size);
    OWNED double *gains = passband_gains(passband, self->size);
    int64_t points = (int64_t)self->inverse.size;
    for (int64_t bin = bins.first; bin < bins.end; bin++) {
        int64_t offset = bin - self->centres[lane];
        self->gains[points / 2 + offset][lane] =
            (float)(gains[bin - bins.first] / spline_response((double)offset / (double)points));
    }
}

Analytic *analytic_new(const Passband *passbands, size_t count, size_t size) {
    Analytic *self = NEW(Analytic, 1);
    *self = (Analytic){.size = size, .time_scale = INFINITY};
    size_t points = 0;
    /* Spare lanes read what the last filter does, with no gain. */
    for (size_t lane = 0; lane < FLOAT_LANES; lane++) {
        Passband passband = passbands[size_min(lane, count - 1)];
        Span bins = passband_bins(passband, size);
        self->centres[lane] = (bins.first + bins.end) / 2;
        self->time_scale = fmin(self->time_scale, passband_time_scale(passband));
        points = size_max(points, grid_points(passband, size));
    }
    self->inverse = lane_fourier_new(points);
    self->gains = NEW_ALIGNED(Floats, self->inverse.size);
    self->grid = NEW_ALIGNED(Complexes, self->inverse.size);
    for (size_t lane = 0; lane < count; lane++) {
        set_gains(self, lane, passbands[lane]);
    }
    return self;
}

void analytic_free(Analytic *analytic) {
    lane_fourier_free(&analytic->inverse);
    free(analytic->gains);
    free(analytic->grid);
    free(analytic->nodes);
    free(analytic->ends);
    free(analytic->carriers);
    free(analytic);
}

Span analytic_bins(const Analytic *analytic) {
    Span half = {-(int64_t)analytic->inverse.size / 2, (int64_t)analytic->inverse.size / 2};
    Span bins = span_shift(half, analytic->centres[0]);
    for (size_t lane = 1; lane < FLOAT_LANES; lane++) {
        bins = span_hull(bins, span_shift(half, analytic->centres[lane]));
    }
    return bins;
}

WIDELY_VECTORISED void analytic_filter(Analytic *analytic, const float complex *spectrum) {
    enum { BINS = FLOAT_LANES / 2 }; /* in a vector */
    const Analytic self = *analytic;
    size_t half = self.inverse.size / 2;
    for (size_t first = 0; first < 2 * half; first += BINS) {
        Floats parts[FLOAT_LANES];
#pragma GCC unroll FLOAT_LANES
        for (size_t lane = 0; lane < FLOAT_LANES; lane++) {
            parts[lane] = *(const Floats *)(spectrum + self.centres[lane] - half + first);
        }
        floats_transpose(parts);
        const uint32_t *places = self.inverse.places + (first < half ? first + half : first - half);
#pragma GCC unroll BINS
        for (size_t i = 0; i < BINS; i++) {
            Complexes *bin = &self.grid[places[i]];
            Floats gain = self.gains[first + i];
            bin->real = gain * parts[2 * i];
            bin->imaginary = gain * parts[2 * i + 1];
        }
    }
    lane_fourier_run(&self.inverse, self.grid);
}

static double fifth(double x) {
    return (x * x) * (x * x) * x;
}

static void add_node(Analytic *self, double row, double scale) {
    double place = row * (double)self->inverse.size / (double)self->size;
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
    RESIZE(analytic->carriers, count);
    for (size_t i = 0; i < count; i++) {
        add_node(analytic, (double)rows[i], 1);
        for (size_t lane = 0; lane < FLOAT_LANES; lane++) {
            int64_t turn = analytic->centres[lane] * rows[i] % (int64_t)analytic->size;
            float complex carrier =
                cexpf(I * (float)(2 * M_PI * (double)turn / (double)analytic->size));
            analytic->carriers[i].real[lane] = crealf(carrier);
            analytic->carriers[i].imaginary[lane] = cimagf(carrier);
        }
    }
}

/* Real and imaginary parts get the same weights, so they can go as one vector. */
VECTOR_INLINE Complexes interpolate(const Complexes *grid, const Node *node) {
    const WideFloats *taps = (const WideFloats *)grid + node->first;
    WideFloats sum = node->weights[0] * taps[0];
#pragma GCC unroll TAPS
    for (size_t i = 1; i < TAPS; i++) {
        sum += node->weights[i] * taps[i];
    }
    return (Complexes){WIDE_LOW(sum), WIDE_HIGH(sum)};
}

WIDELY_VECTORISED void analytic_sums(const Analytic *analytic, Floats *sums) {
    const Analytic self = *analytic;
    const Node *node = self.nodes;
    for (size_t i = 0; i < self.sum_count; i++) {
        Floats real = {0};
        Floats imaginary = {0};
        for (const Node *end = self.nodes + self.ends[i]; node < end; node++) {
            Complexes z = interpolate(self.grid, node);
            real += z.real * z.real;
            imaginary += z.imaginary * z.imaginary;
        }
        sums[i] = real + imaginary;
    }
}

VECTORISED void analytic_point(const Analytic *analytic, size_t point, Complexes *values) {
    Complexes z = interpolate(analytic->grid, &analytic->nodes[point]);
    const Complexes *carrier = &analytic->carriers[point];
    values->real = z.real * carrier->real - z.imaginary * carrier->imaginary;
    values->imaginary = z.real * carrier->imaginary + z.imaginary * carrier->real;
}
