#include "contrast/sides.h"

#include "base/memory.h"
#include "contrast/levels.h"
#include "stats/ranks.h"
#include "stats/series.h"

/* The series in `room`. */
enum { ROOM_A, ROOM_B, ROOM_DIFFERENCES, ROOM_X, ROOM_VALUES, ROOM_COUNT };

static double *room(const Sides *sides, size_t series) {
    return sides->room + series * sides->capacity;
}

static void make_room(Sides *sides, size_t count) {
    if (count >= sides->capacity) {
        sides->capacity = count + 1;
        RESIZE(sides->ids, sides->capacity);
        RESIZE(sides->a, sides->capacity);
        RESIZE(sides->b, sides->capacity);
        RESIZE(sides->room, ROOM_COUNT * sides->capacity);
    }
}

/* The test is paired if anything gives to both sides. */
static void gather(Sides *sides, const size_t *ids, size_t count) {
    bool paired = sides->kind != SIDES_LEVELS;
    for (size_t i = 0; i < count; i++) {
        paired |= !isnan(sides->a[i]) && !isnan(sides->b[i]);
    }
    Samples samples = {.a = room(sides, ROOM_A),
                       .b = room(sides, ROOM_B),
                       .differences = paired ? room(sides, ROOM_DIFFERENCES) : NULL};
    size_t members = 0;
    for (size_t i = 0; i < count; i++) {
        double a = sides->a[i];
        double b = sides->b[i];
        if (paired && isnan(a) != isnan(b)) {
            continue;
        }
        sides->ids[members] = ids[i];
        room(sides, ROOM_DIFFERENCES)[members++] = a - b;
        samples.a[samples.a_count] = a;
        samples.b[samples.b_count] = b;
        samples.a_count += isnan(a) ? 0 : 1;
        samples.b_count += isnan(b) ? 0 : 1;
    }
    sides->samples = samples;
    sides->member_count = members;
    sides->left_out = count - members;
}

void sides_of_rows(Sides *sides, const Observations *observations) {
    size_t count = observations->design.count;
    const double *x = observations->design.x;
    const double *y = observations->y;
    make_room(sides, count);
    for (size_t i = 0; i < count; i++) {
        if (sides->kind == SIDES_LEVELS) {
            sides->a[i] = x[i] == LEVEL_A ? y[i] : NAN;
            sides->b[i] = x[i] == LEVEL_B ? y[i] : NAN;
        } else {
            sides->a[i] = y[i];
            sides->b[i] = sides->kind == SIDES_COLUMN ? x[i] : sides->mu;
        }
    }
    gather(sides, observations->rows, count);
}

static double mean_of_known(const double *values, size_t count) {
    Moments moments = {0};
    for (size_t i = 0; i < count; i++) {
        if (!isnan(values[i])) {
            moments_add(&moments, values[i]);
        }
    }
    return moments_mean(&moments);
}

bool sides_average_units(Sides *sides, const Observations *observations) {
    const size_t *starts = observations->unit_starts;
    size_t count = observations->unit_count;
    if (count == observations->design.count) {
        memcpy(sides->ids, observations->unit_ids, count * sizeof *sides->ids);
        return false;
    }
    for (size_t u = 0; u < count; u++) {
        sides->a[u] = mean_of_known(sides->a + starts[u], starts[u + 1] - starts[u]);
        sides->b[u] = mean_of_known(sides->b + starts[u], starts[u + 1] - starts[u]);
    }
    gather(sides, observations->unit_ids, count);
    return true;
}

static const double *signed_ranks(const double *differences, size_t count, double *ranks) {
    for (size_t i = 0; i < count; i++) {
        ranks[i] = fabs(differences[i]);
    }
    ranks_assign(ranks, count, ranks);
    for (size_t i = 0; i < count; i++) {
        ranks[i] *= (differences[i] > 0) - (differences[i] < 0);
    }
    return ranks;
}

void sides_score(Sides *sides, const Comparison *comparison, bool equal_variance, size_t total,
                 NullScores *scores) {
    size_t count = sides->member_count;
    const Members members = {sides->ids, count, total};
    const double *differences = sides->samples.differences;
    double *values = room(sides, ROOM_VALUES);
    if (differences) {
        null_scores_of_signs(scores, members,
                             comparison->ranked ? signed_ranks(differences, count, values)
                                                : differences);
        return;
    }
    double *is_a = room(sides, ROOM_X);
    for (size_t i = 0; i < count; i++) {
        is_a[i] = !isnan(sides->a[i]);
        values[i] = isnan(sides->a[i]) ? sides->b[i] : sides->a[i];
    }
    if (comparison->ranked) {
        ranks_assign(values, count, values);
    }
    series_centre(values, count);
    if (!comparison->ranked && !equal_variance) {
        null_scores_of_sides(scores, members, is_a, values, (double)count - 2);
        return;
    }
    series_centre(is_a, count);
    series_normalise(is_a, count);
    null_scores_of_orders(scores, members, is_a, values, (double)count - 2);
}

void sides_free(Sides *sides) {
    free(sides->ids);
    free(sides->a);
    free(sides->b);
    free(sides->room);
}
