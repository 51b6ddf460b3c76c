#include "summarize/cell_moments.h"

#include "base/memory.h"
#include "base/scalar.h"

CellMoments cell_moments_new(size_t size, bool range) {
    double *all = NEW(double, (range ? 6 : 4) * size);
    CellMoments moments = {all, all + size, all + 2 * size, all + 3 * size,
                           .whole_runs = NEW(size_t, size / RUN_CELLS + 1)};
    if (range) {
        moments.min = all + 4 * size;
        moments.max = all + 5 * size;
        for (size_t i = 0; i < size; i++) {
            moments.min[i] = INFINITY;
            moments.max[i] = -INFINITY;
        }
    }
    return moments;
}

static void add_to_range(CellMoments *moments, size_t cell, double value) {
    if (isfinite(value)) {
        moments->min[cell] = value < moments->min[cell] ? value : moments->min[cell];
        moments->max[cell] = value > moments->max[cell] ? value : moments->max[cell];
    }
}

/* Values that all go to one cell. */
static void add_run(CellMoments *moments, size_t cell, const double *values, size_t size) {
    double count = moments->count[cell];
    double first = moments->first[cell];
    double deviations = moments->deviations[cell];
    double squares = moments->squared_deviations[cell];
    for (size_t i = 0; i < size; i++) {
        if (isfinite(values[i])) {
            first = count++ == 0 ? values[i] : first;
            deviations += values[i] - first;
            squares += (values[i] - first) * (values[i] - first);
        }
    }
    moments->count[cell] = count;
    moments->first[cell] = first;
    moments->deviations[cell] = deviations;
    moments->squared_deviations[cell] = squares;
}

VECTORISED static void add_vectors(const CellMoments *moments, size_t first, const double *values,
                                   size_t count) {
    const CellMoments at = *moments;
    const Doubles one = (Doubles){0} + 1;
    for (size_t i = 0; i < count; i += DOUBLE_LANES) {
        Doubles value = *(const Doubles *)(values + i);
        Doubles *counted = (Doubles *)(at.count + first + i);
        Doubles *origin = (Doubles *)(at.first + first + i);
        Longs valid = value * 0 == 0;
        Longs starts = valid & (*counted == 0);
        /* The origins seldom change, and are not written unless they do. */
        if (starts[0] | starts[1] | starts[2] | starts[3]) {
            *origin = (Doubles)(((Longs)value & starts) | ((Longs)*origin & ~starts));
        }
        Doubles deviation = (Doubles)((Longs)(value - *origin) & valid);
        *counted += (Doubles)((Longs)one & valid);
        *(Doubles *)(at.deviations + first + i) += deviation;
        *(Doubles *)(at.squared_deviations + first + i) += deviation * deviation;
    }
}

static void add_side_by_side(CellMoments *moments, size_t first, const double *values,
                             size_t count) {
    size_t whole = count - count % DOUBLE_LANES;
    add_vectors(moments, first, values, whole);
    for (size_t i = whole; i < count; i++) {
        add_run(moments, first + i, values + i, 1);
    }
}

void cell_moments_add(CellMoments *moments, size_t first, const double *values, size_t count) {
    add_side_by_side(moments, first, values, count);
    for (size_t i = 0; moments->min && i < count; i++) {
        add_to_range(moments, first + i, values[i]);
    }
}

VECTOR_INLINE bool all_finite(const float *values) {
    Floats zeros = {0};
    for (size_t i = 0; i < RUN_CELLS; i += FLOAT_LANES) {
        zeros += *(const Floats *)(values + i) * 0;
    }
    float zero = 0;
    for (size_t lane = 0; lane < FLOAT_LANES; lane++) {
        zero += zeros[lane];
    }
    return zero == 0;
}

VECTORISED static bool add_finite(const float *restrict values, const double *restrict origins,
                                  double *restrict deviations, double *restrict squares) {
    if (!all_finite(values)) {
        return false;
    }
    for (size_t i = 0; i < RUN_CELLS; i++) {
        double deviation = values[i] - origins[i];
        deviations[i] += deviation;
        squares[i] += deviation * deviation;
    }
    return true;
}

/* Every cell must have had its first value, which is certain once this has succeeded. */
bool cell_moments_add_floats(CellMoments *moments, size_t first, const float *values) {
    size_t *whole_runs = &moments->whole_runs[first / RUN_CELLS];
    bool ready = !moments->min;
    for (size_t i = 0; ready && *whole_runs == 0 && i < RUN_CELLS; i++) {
        ready = moments->count[first + i] > 0;
    }
    ready = ready && add_finite(values, moments->first + first, moments->deviations + first,
                                moments->squared_deviations + first);
    *whole_runs += ready;
    return ready;
}

void cell_moments_scatter(CellMoments *moments, const uint32_t *targets, const double *values,
                          size_t count) {
    for (size_t i = 0, end; i < count; i = end) {
        uint32_t step = i + 1 < count && targets[i + 1] == targets[i] + 1;
        end = i + 1;
        while (end < count && targets[end] == targets[end - 1] + step) {
            end++;
        }
        (step ? add_side_by_side : add_run)(moments, targets[i], values + i, end - i);
    }
    for (size_t i = 0; moments->min && i < count; i++) {
        add_to_range(moments, targets[i], values[i]);
    }
}

void cell_moments_absorb(CellMoments *moments, CellMoments *part, size_t size, double *means) {
    for (size_t i = 0; i < size; i++) {
        double count = part->count[i];
        means[i] = part->first[i] + part->deviations[i] / count;
        if (count == 0) {
            continue;
        }
        moments->first[i] = moments->count[i] == 0 ? part->first[i] : moments->first[i];
        double shift = part->first[i] - moments->first[i];
        moments->count[i] += count;
        moments->deviations[i] += part->deviations[i] + count * shift;
        moments->squared_deviations[i] +=
            part->squared_deviations[i] + shift * (2 * part->deviations[i] + count * shift);
        part->count[i] = part->deviations[i] = part->squared_deviations[i] = 0;
        if (moments->min) {
            add_to_range(moments, i, part->min[i]);
            add_to_range(moments, i, part->max[i]);
            part->min[i] = INFINITY;
            part->max[i] = -INFINITY;
        }
    }
}

Moments cell_moments_at(const CellMoments *moments, size_t cell) {
    size_t count = (size_t)moments->count[cell] + moments->whole_runs[cell / RUN_CELLS];
    double first = moments->first[cell];
    bool constant = moments->squared_deviations[cell] == 0;
    Interval unknown = {constant ? first : -INFINITY, constant ? first : INFINITY};
    return (Moments){
        .count = count,
        .sum = first * (double)count + moments->deviations[cell],
        .min = moments->min ? moments->min[cell] : unknown.from,
        .max = moments->max ? moments->max[cell] : unknown.to,
        .first = first,
        .deviations = moments->deviations[cell],
        .squared_deviations = moments->squared_deviations[cell],
    };
}

void cell_moments_free(CellMoments *moments) {
    free(moments->count);
    free(moments->whole_runs);
}
