#include "reref/reference.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "dsp/grid.h"

/* The roles of four channels. */
typedef struct {
    Doubles gain;
    Doubles offset;
    Doubles slope;
    Doubles intercept;
    Longs gives;
    Longs takes;
} Lanes;

/* A step of a sorting network, which leaves the lesser value at `low`. */
typedef struct {
    uint32_t low;
    uint32_t high;
} Exchange;

typedef struct {
    Transform transform;
    Layout in;
    ReferenceMethod method;
    bool relative;
    size_t vector_count; /* in a row */
    Lanes *lanes;
    size_t giver_count;
    size_t *givers;
    size_t exchange_count;
    Exchange *network;
    Doubles *sorted; /* for each giver, four rows */
    size_t chunk;    /* a multiple of four rows */
    Doubles *grid;
    double *references; /* for each row */
    Batch batch;
} Reference;

/* Batcher's merge exchange (Knuth, volume 3, algorithm 5.2.2 M), which sorts rows side by side. */
static void build_network(Reference *self) {
    uint32_t count = (uint32_t)self->giver_count;
    size_t capacity = 0;
    uint32_t top = 1;
    while (2 * top < count) {
        top *= 2;
    }
    for (uint32_t p = top; p > 0; p /= 2) {
        for (uint32_t q = top, r = 0, d = p; d > 0; d = q - p, q /= 2, r = p) {
            RESERVE(self->network, capacity, self->exchange_count + count);
            for (uint32_t i = 0; i + d < count; i++) {
                self->network[self->exchange_count] = (Exchange){i, i + d};
                self->exchange_count += (i & p) == r;
            }
        }
    }
}

VECTORISED static void scale_and_average(const Reference *reference, size_t count) {
    const Reference self = *reference;
    Doubles *row = self.grid;
    for (size_t i = 0; i < count; i++, row += self.vector_count) {
        Doubles sum = {0};
        for (size_t v = 0; v < self.vector_count; v++) {
            Doubles value = row[v] * self.lanes[v].gain + self.lanes[v].offset;
            row[v] = value;
            sum += (Doubles)((Longs)value & self.lanes[v].gives);
        }
        self.references[i] = doubles_sum(sum) / (double)self.giver_count;
    }
}

/* Replaces the averages, except where they show that a sample was not finite. */
VECTORISED static void find_medians(const Reference *reference, size_t count) {
    const Reference self = *reference;
    size_t width = self.vector_count * DOUBLE_LANES;
    for (size_t i = 0; i < count; i += DOUBLE_LANES) {
        for (size_t g = 0; g < self.giver_count; g++) {
            const double *x = (const double *)self.grid + i * width + self.givers[g];
            self.sorted[g] = (Doubles){x[0], x[width], x[2 * width], x[3 * width]};
        }
        for (size_t e = 0; e < self.exchange_count; e++) {
            Exchange exchange = self.network[e];
            Doubles a = self.sorted[exchange.low];
            Doubles b = self.sorted[exchange.high];
            self.sorted[exchange.low] = doubles_min(a, b);
            self.sorted[exchange.high] = doubles_select(a < b, b, a);
        }
        Doubles median =
            (self.sorted[(self.giver_count - 1) / 2] + self.sorted[self.giver_count / 2]) / 2;
        Doubles *average = (Doubles *)(self.references + i);
        *average = doubles_select(doubles_magnitude(*average) < INFINITY, median, *average);
    }
}

VECTORISED static void subtract(const Reference *reference, size_t count) {
    const Reference self = *reference;
    Doubles *row = self.grid;
    for (size_t i = 0; i < count; i++, row += self.vector_count) {
        double common = self.references[i];
        for (size_t v = 0; v < self.vector_count; v++) {
            Doubles taken = self.lanes[v].slope * common + self.lanes[v].intercept;
            Doubles left = row[v] - taken;
            if (self.relative) {
                left = doubles_select(taken > 0, 100 * left / taken, doubles_of(NAN));
            }
            row[v] = doubles_select(self.lanes[v].takes, left, row[v]);
        }
    }
}

ReferencedRows reference_measure(Transform *transform, Rows rows) {
    Reference *self = (Reference *)transform;
    Rows part = rows_part(rows, self->in, 0, self->chunk);
    grid_load((double *)self->grid, self->in, part);
    scale_and_average(self, part.count);
    if (self->method == REFERENCE_MEDIAN) {
        find_medians(self, part.count);
    }
    return (ReferencedRows){part.count, (double *)self->grid, self->references};
}

void reference_set_scales(Transform *transform, const ReferenceScale *scales, bool relative) {
    Reference *self = (Reference *)transform;
    self->relative = relative;
    for (size_t c = 0; c < self->in.channel_count; c++) {
        self->lanes[c / DOUBLE_LANES].slope[c % DOUBLE_LANES] = scales[c].slope;
        self->lanes[c / DOUBLE_LANES].intercept[c % DOUBLE_LANES] = scales[c].intercept;
    }
}

static Rows run(Transform *transform, Rows rows) {
    Reference *self = (Reference *)transform;
    for (size_t first = 0; first < rows.count; first += self->chunk) {
        ReferencedRows part =
            reference_measure(transform, rows_part(rows, self->in, first, self->chunk));
        subtract(self, part.count);
        grid_store(part.grid, part.count, self->batch.layout,
                   batch_extend(&self->batch, part.count));
    }
    return batch_take(&self->batch);
}

static void release(Transform *transform) {
    Reference *self = (Reference *)transform;
    free(self->lanes);
    free(self->givers);
    free(self->network);
    free(self->sorted);
    free(self->grid);
    free(self->references);
    buffer_free(&self->batch.buffer);
    free(self);
}

Transform *reference_new(Layout layout, const ReferenceRole *roles, ReferenceMethod method) {
    Reference *self = NEW(Reference, 1);
    self->transform =
        (Transform){run, transform_holds_nothing, release, layout_output_type(layout)};
    self->in = layout;
    self->batch.layout = (Layout){self->transform.type, layout.channel_count};
    self->method = method;
    self->vector_count = grid_width(layout.channel_count) / DOUBLE_LANES;
    self->lanes = NEW_ALIGNED(Lanes, self->vector_count);
    self->givers = NEW(size_t, layout.channel_count);
    for (size_t c = 0; c < layout.channel_count; c++) {
        Lanes *lanes = &self->lanes[c / DOUBLE_LANES];
        lanes->gain[c % DOUBLE_LANES] = roles[c].gain;
        lanes->offset[c % DOUBLE_LANES] = roles[c].offset;
        lanes->slope[c % DOUBLE_LANES] = 1;
        lanes->gives[c % DOUBLE_LANES] = roles[c].gives ? -1 : 0;
        lanes->takes[c % DOUBLE_LANES] = roles[c].takes ? -1 : 0;
        self->givers[self->giver_count] = c;
        self->giver_count += roles[c].gives;
    }
    if (method == REFERENCE_MEDIAN) {
        build_network(self);
    }
    self->sorted = NEW_ALIGNED(Doubles, self->giver_count);
    self->chunk = divide_up(grid_chunk(layout.channel_count), DOUBLE_LANES) * DOUBLE_LANES;
    self->grid = NEW_ALIGNED(Doubles, self->chunk * self->vector_count);
    self->references = NEW(double, self->chunk);
    return &self->transform;
}
