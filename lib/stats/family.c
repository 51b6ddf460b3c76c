#include "stats/family.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "base/simd.h"
#include "stats/ranks.h"
#include "stats/replicas.h"

#include <math.h>

enum { MOST_KEPT_MAXIMA = 1 << 24 };

/* A replica this close to a peak attains it, so that rounding cannot make p smaller. */
static const double ROUNDING = 1e-6;

static size_t sheet_count(const Family *family) {
    return divide_up(family->cell_count, family->sheet_cells);
}

static float *greatest_of(const Family *family, size_t sheet) {
    return family->greatest + sheet * replicas_room(family->replica_count);
}

Family family_of(size_t cell_count, Sheet sheet, bool clustered, size_t replica_count,
                 size_t divisor) {
    Family family = {.clustered = clustered,
                     .replica_count = replica_count,
                     .divisor = divisor,
                     .cell_count = cell_count,
                     .sheet_cells = sheet_size(&sheet),
                     .finder = {.sheet = sheet, .replica_count = replica_count},
                     .peak_of_cell = NEW(uint32_t, cell_count)};
    size_t room = replicas_room(replica_count);
    if (!clustered) {
        /* Any cells may step down together, at some cost in power alone. */
        family.sheet_cells *= divide_up(sheet_count(&family) * room, MOST_KEPT_MAXIMA);
    }
    family.greatest = NEW(float, sheet_count(&family) * room);
    return family;
}

static uint32_t add_peak(Family *family, size_t sheet, double statistic) {
    RESERVE(family->peaks, family->peak_capacity, family->peak_count + 1);
    family->peaks[family->peak_count++] = (Peak){.sheet = sheet, .statistic = statistic};
    return (uint32_t)family->peak_count;
}

static void close_sheet(Family *family) {
    ClusterFinder *finder = &family->finder;
    if (!finder->runs) {
        return;
    }
    float *greatest = greatest_of(family, family->open_sheet);
    for (size_t replica = 0; replica < family->replica_count; replica++) {
        greatest[replica] = cluster_finder_join(finder, replica);
    }
    uint32_t *peak_of_cell = family->peak_of_cell + family->open_sheet * family->sheet_cells;
    const CellRun *runs = finder->runs[0].items;
    for (size_t i = 0; i < finder->runs[0].count; i++) {
        uint32_t peak = runs[i].parent == i ? add_peak(family, family->open_sheet, runs[i].mass)
                                            : peak_of_cell[runs[runs[i].parent].first];
        for (size_t cell = runs[i].first; cell < runs[i].end; cell++) {
            peak_of_cell[cell] = peak;
        }
    }
    cluster_finder_clear(finder);
}

VECTORISED static void raise_to_magnitudes(float *greatest, const float *values, size_t count) {
    for (size_t i = 0; i < count; i += FLOAT_LANES) {
        /* Floats that are not negative order as their bits do. */
        Ints value = *(const Ints *)(values + i) & INT32_MAX;
        Ints kept = *(Ints *)(greatest + i);
        Ints higher = value > kept;
        *(Ints *)(greatest + i) = (value & higher) | (kept & ~higher);
    }
}

void family_add(Family *family, size_t cell, const float *t, float threshold) {
    size_t sheet = cell / family->sheet_cells;
    if (!family->clustered) {
        raise_to_magnitudes(greatest_of(family, sheet), t, family->replica_count);
        family->peak_of_cell[cell] = add_peak(family, sheet, t[0]);
        return;
    }
    if (sheet != family->open_sheet) {
        close_sheet(family);
        family->open_sheet = sheet;
    }
    cluster_finder_add(&family->finder, cell - sheet * family->sheet_cells, t, threshold);
}

VECTORISED static size_t count_attaining(const float *values, size_t count, float bound) {
    Ints lanes = {0};
    size_t i = 0;
    for (; i + FLOAT_LANES <= count; i += FLOAT_LANES) {
        lanes -= *(const Floats *)(values + i) >= bound; /* a true comparison is -1 */
    }
    size_t attained = 0;
    for (; i < count; i++) {
        attained += values[i] >= bound;
    }
    for (size_t lane = 0; lane < FLOAT_LANES; lane++) {
        attained += (size_t)lanes[lane];
    }
    return attained;
}

static double p_of(const Family *family, size_t sheet, double statistic) {
    float bound = (float)(fabs(statistic) * (1 - ROUNDING));
    size_t attained = count_attaining(greatest_of(family, sheet), family->replica_count, bound);
    return fmin(1, (double)attained / (double)family->divisor);
}

void family_finish(Family *family) {
    close_sheet(family);
    size_t count = sheet_count(family);
    OWNED double *strengths = NEW(double, count);
    for (size_t sheet = 0; sheet < count; sheet++) {
        strengths[sheet] = greatest_of(family, sheet)[0];
    }
    OWNED size_t *order = ranks_order(strengths, count);
    for (size_t i = 1; i < count; i++) {
        raise_to_magnitudes(greatest_of(family, order[i]), greatest_of(family, order[i - 1]),
                            family->replica_count);
    }
    /* No sheet passes unless all stronger ones have. */
    OWNED double *least_p = NEW(double, count);
    double so_far = 0;
    for (size_t i = count; i-- > 0;) {
        so_far = least_p[order[i]] = fmax(so_far, p_of(family, order[i], strengths[order[i]]));
    }
    for (size_t i = 0; i < family->peak_count; i++) {
        Peak *peak = &family->peaks[i];
        peak->p = fmax(least_p[peak->sheet], p_of(family, peak->sheet, peak->statistic));
    }
}

void family_free(Family *family) {
    cluster_finder_free(&family->finder);
    free(family->greatest);
    free(family->peaks);
    free(family->peak_of_cell);
}
