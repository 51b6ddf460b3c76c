#include "quality/similarity.h"

#include "base/memory.h"
#include "base/simd.h"

#include <string.h>

enum {
    SKETCH_SIZE = 256,
    POINT_ROWS = 8, /* are summed for a point, which lowers the amplifiers' own noise */
    MIN_POINTS = 16,
};

Similarity similarity_new(size_t channel_count, size_t piece_rows) {
    return (Similarity){
        .channel_count = channel_count,
        .spacing = size_max(piece_rows / SIMILARITY_POINTS, 1),
        .points = NEW(double, SIMILARITY_POINTS *channel_count),
        .sketches = NEW_ALIGNED(float, SKETCH_SIZE *channel_count),
    };
}

void similarity_free(Similarity *similarity) {
    free(similarity->points);
    free(similarity->sketches);
}

void similarity_add(Similarity *similarity, const double *values, size_t first, size_t count) {
    size_t width = similarity->channel_count;
    size_t spacing = similarity->spacing;
    for (size_t point = first / spacing; point * spacing < first + count; point++) {
        size_t from = size_max(point * spacing, first);
        size_t to = size_min(point * spacing + size_min(spacing, POINT_ROWS), first + count);
        for (size_t c = 0; from < to && c < width; c++) {
            double sum = 0;
            for (size_t row = from; row < to; row++) {
                sum += values[(row - first) * width + c];
            }
            similarity->points[point * width + c] += sum;
        }
    }
}

/* One bit of a multiplicative hash, mixed twice. */
static double random_sign(uint64_t index) {
    const uint64_t golden = 0x9e3779b97f4a7c15;
    index *= golden;
    return ((index ^ index >> 32) * golden) >> 63 ? 1 : -1;
}

void similarity_end_piece(Similarity *similarity, size_t row_count) {
    size_t width = similarity->channel_count;
    size_t count = row_count / similarity->spacing;
    for (size_t c = 0; count >= MIN_POINTS && c < width; c++) {
        double changes[SIMILARITY_POINTS];
        double squares = 0;
        for (size_t i = 1; i < count; i++) {
            changes[i] =
                similarity->points[i * width + c] - similarity->points[(i - 1) * width + c];
            squares += changes[i] * changes[i];
        }
        double scale = 1 / sqrt(squares);
        for (size_t i = 1; isnormal(scale) && i < count; i++) {
            uint64_t index = similarity->change_count + i;
            similarity->sketches[c * SKETCH_SIZE + index % SKETCH_SIZE] +=
                (float)(random_sign(index) * changes[i] * scale);
        }
    }
    similarity->change_count += SIMILARITY_POINTS - 1;
    memset(similarity->points, 0, SIMILARITY_POINTS * width * sizeof(double));
}

VECTORISED double similarity_distance(const Similarity *similarity, size_t a, size_t b) {
    const Floats *x = (const Floats *)(similarity->sketches + a * SKETCH_SIZE);
    const Floats *y = (const Floats *)(similarity->sketches + b * SKETCH_SIZE);
    Floats apart = {0};
    Floats together = {0};
    for (size_t i = 0; i < SKETCH_SIZE / FLOAT_LANES; i++) {
        apart += (x[i] - y[i]) * (x[i] - y[i]);
        together += (x[i] + y[i]) * (x[i] + y[i]);
    }
    double difference = 0;
    double sum = 0;
    for (size_t lane = 0; lane < FLOAT_LANES; lane++) {
        difference += apart[lane];
        sum += together[lane];
    }
    return 2 * difference / (difference + sum);
}
