#include "bandpower/pieces.h"

#include "base/memory.h"
#include "base/simd.h"
#include "dsp/methods.h"

#include <string.h>

/* A baseline that goes on past the event is meant to, and is left whole. */
static uint8_t usable_tenths(const EstimatorPlan *plan, size_t band, ComparedRows rows) {
    double excess = estimator_lookahead(plan, band) - fmax(rows.lead, 0);
    if (!(rows.lead > -1) || excess <= 0) {
        return BASELINE_TENTHS;
    }
    return (uint8_t)fmax(0, BASELINE_TENTHS * (1 - excess / (double)rows.baseline));
}

static size_t add_span(Pieces *pieces, int64_t first, int64_t length) {
    if (pieces->count > 0 && first == 0 && length == pieces->spans[0].end) {
        return 0;
    }
    RESERVE(pieces->spans, pieces->capacity, pieces->count + 1);
    pieces->spans[pieces->count] = (Span){first, first + length};
    return pieces->count++;
}

/* A cut shares the pieces of a longer one, if they are of its own length. */
static Cut make_cut(Pieces *pieces, int64_t length, int64_t piece, const Cut *longer) {
    Cut cut = {add_span(pieces, 0, length), pieces->count, (size_t)(length / piece), SIZE_MAX};
    if (piece == length) {
        cut.first = cut.whole;
    } else if (longer && span_length(pieces->spans[longer->first]) == piece) {
        cut.first = longer->first;
    } else {
        for (int64_t first = 0; first + piece <= length; first += piece) {
            add_span(pieces, first, piece);
        }
    }
    if (length % piece != 0) {
        cut.last = add_span(pieces, length - piece, piece);
    }
    return cut;
}

void pieces_cut(Pieces *pieces, const EstimatorPlan *plan, ComparedRows rows, bool of_baseline) {
    bool used[BASELINE_TENTHS + 1] = {false};
    RESIZE(pieces->tenths, plan->band_count);
    for (size_t band = 0; band < plan->band_count; band++) {
        pieces->tenths[band] = usable_tenths(plan, band, rows);
        used[pieces->tenths[band]] = true;
    }
    pieces->count = 0;
    add_span(pieces, 0, of_baseline ? rows.baseline : rows.window);
    const Cut *longer = NULL;
    for (int64_t tenths = BASELINE_TENTHS; tenths >= 0; tenths--) {
        int64_t baseline = tenths * rows.baseline / BASELINE_TENTHS;
        baseline += baseline == 0;
        pieces->cuts[tenths] = (Cut){.count = 1, .last = SIZE_MAX};
        if (used[tenths] && tenths >= LEAST_TENTHS) {
            pieces->cuts[tenths] =
                make_cut(pieces, of_baseline ? baseline : rows.window,
                         baseline < rows.window ? baseline : rows.window, longer);
            longer = &pieces->cuts[tenths];
        }
    }
}

void pieces_free(Pieces *pieces) {
    free(pieces->tenths);
    free(pieces->spans);
    *pieces = (Pieces){0};
}

/* x = 2^k m with m from sqrt(1/2) to sqrt(2), and log(m) = 2 atanh((m - 1) / (m + 1)). Zero gives
 * a very low level, not an infinite one. */
VECTOR_INLINE Floats decibels_of(Floats x) {
    enum { MANTISSA_BITS = 23, ROOT_HALF = 0x3f3504f3 };
    Ints k = (((Ints)x & INT32_MAX) - ROOT_HALF) >> MANTISSA_BITS;
    Floats m = (Floats)(((Ints)x & INT32_MAX) - k * (1 << MANTISSA_BITS));
    Floats z = (m - 1) / (m + 1);
    Floats square = z * z;
    Floats atanh = z * (1 + square * (1.0F / 3 + square * (1.0F / 5 + square * (1.0F / 7))));
    return __builtin_convertvector(k, Floats) * (float)(10 * M_LN2 / M_LN10) +
           atanh * (float)(20 / M_LN10);
}

VECTORISED static void to_decibels(const float *power, size_t count, float *decibels) {
    size_t i = 0;
    for (; i + FLOAT_LANES <= count; i += FLOAT_LANES) {
        *(Floats *)(decibels + i) = decibels_of(*(const Floats *)(power + i));
    }
    Floats rest = {0};
    memcpy(&rest, power + i, (count - i) * sizeof(float));
    rest = decibels_of(rest);
    memcpy(decibels + i, &rest, (count - i) * sizeof(float));
}

void pieces_combine(const Pieces *pieces, size_t band_count, size_t count, float *measured,
                    float *power, float *decibels) {
    if (pieces->count == 1) {
        memcpy(power, measured, count * sizeof(float));
        to_decibels(measured, count, decibels);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        power[i] = measured[pieces->cuts[pieces->tenths[i % band_count]].whole * count + i];
    }
    to_decibels(measured, pieces->count * count, measured);
    for (size_t i = 0; i < count; i++) {
        const Cut *cut = &pieces->cuts[pieces->tenths[i % band_count]];
        bool has_last = cut->last != SIZE_MAX;
        double sum = has_last ? measured[cut->last * count + i] : 0;
        for (size_t piece = cut->first; piece < cut->first + cut->count; piece++) {
            sum += measured[piece * count + i];
        }
        decibels[i] = (float)(sum / (double)(cut->count + has_last));
    }
}
