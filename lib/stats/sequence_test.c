#include "stats/sequence_test.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "stats/series.h"
#include "stats/student.h"

#include <string.h>

/* A t-test of fewer pieces has next to no power. */
enum { LEAST_PIECES = 10 };

/* This is for power: a line is most of a slow drift, and an x without one is blind to it at every
 * shift. y keeps its line, or a curved y would vary least, and correlate best, when unshifted. */
static void add_steady_trend(Nuisance *nuisance, const Design *design) {
    OWNED double *trials = design_trials(design);
    nuisance_add_regressor(nuisance, trials);
}

/* `places` is NULL for one session, and `pieces` unless each is to lose its own mean. */
static Nuisance nuisance_of(const Design *design, const uint32_t *places, const uint32_t *pieces) {
    Nuisance nuisance = {.count = design->count};
    if (pieces) {
        nuisance_add_factor(&nuisance, pieces);
    }
    if (places) {
        nuisance_add_factor(&nuisance, places);
        nuisance_add_session_curve(&nuisance, design->positions);
    }
    for (size_t i = 0; i < design->control_count; i++) {
        nuisance_add_regressor(&nuisance, design_control(design, i));
    }
    return nuisance;
}

/* What such a nuisance leaves of x, with a sum of squares of 1; NULL if nothing is left. */
static double *rest_of_x(const Design *design, const uint32_t *places, const uint32_t *pieces) {
    OWNED_BY(nuisance_free) Nuisance nuisance = nuisance_of(design, places, pieces);
    if (places) {
        add_steady_trend(&nuisance, design);
    }
    double *x = series_copy(design->x, design->count);
    series_centre(x, design->count);
    if (nuisance_remove(&nuisance, x) == 0) {
        free(x);
        return NULL;
    }
    series_normalise(x, design->count);
    return x;
}

static void cut_into_pieces(SequenceTest *test, const Design *design, const uint32_t *places) {
    const Position *positions = design->positions;
    size_t sessions = positions[design->count - 1].session - positions[0].session + 1;
    size_t cuts = divide_up(LEAST_PIECES, sessions);
    OWNED uint32_t *pieces = NEW(uint32_t, design->count);
    test->piece_starts = NEW(size_t, design->count + 1);
    for (size_t i = 0; i < design->count; i++) {
        pieces[i] = (uint32_t)(cuts * positions[i].session +
                               cuts * positions[i].place / positions[i].session_length);
        if (i == 0 || pieces[i] != pieces[i - 1]) {
            test->piece_starts[test->piece_count++] = i;
        }
    }
    test->piece_starts[test->piece_count] = design->count;
    test->x_within = rest_of_x(design, places, pieces);
    for (size_t i = 0; test->x_within && i < test->piece_count; i++) {
        size_t first = test->piece_starts[i];
        series_normalise(test->x_within + first, test->piece_starts[i + 1] - first);
    }
}

SequenceTest sequence_test_of(const Design *design, size_t reach) {
    size_t count = design->count;
    SequenceTest test = {.state = SEQUENCE_TOO_SHORT, .count = count, .reach = reach};
    if (reach == 0) {
        return test;
    }
    bool has_sessions = design->positions[count - 1].session != design->positions[0].session;
    OWNED uint32_t *places = has_sessions ? levels_of_places(design->positions, count) : NULL;
    /* Fitted to the middle alone, or the means would copy a rise at the very start, which the shift
     * test leaves out for good reason, into the start of every session. */
    Design middle = design_part(*design, reach, count - 2 * reach);
    OWNED double *x = rest_of_x(&middle, has_sessions ? places + reach : NULL, NULL);
    if (has_sessions) {
        cut_into_pieces(&test, design, places);
        test.places = nuisance_of(design, places, NULL);
        test.y_rest = NEW(double, count);
    }
    if (has_sessions && !test.x_within) {
        test.state = SEQUENCE_X_SESSIONS;
    } else if (!x) {
        test.state = SEQUENCE_X_FLAT;
    } else {
        test.state = SEQUENCE_READY;
        test.shifter = shifter_of(x, count, reach);
    }
    return test;
}

const double *sequence_correlate(SequenceTest *test, const double *y) {
    if (test->piece_count) {
        y = memcpy(test->y_rest, y, test->count * sizeof *y);
        nuisance_remove(&test->places, test->y_rest);
    }
    return shifter_correlate(&test->shifter, y);
}

/* y keeps its means by place here: taking them out would tie the sessions' results together. */
static double p_across_sessions(SequenceTest *test, const double *y) {
    memcpy(test->y_rest, y, test->count * sizeof *y);
    Moments scores = {0};
    for (size_t i = 0; i < test->piece_count; i++) {
        size_t first = test->piece_starts[i];
        size_t count = test->piece_starts[i + 1] - first;
        double *piece = test->y_rest + first;
        series_centre(piece, count);
        double variance = series_dot(piece, piece, count) / (double)count;
        if (variance > 0) {
            moments_add(&scores, series_dot(test->x_within + first, piece, count) / sqrt(variance));
        }
    }
    Estimate mean = student_mean(&scores);
    return mean.value * test->shifter.rho[test->reach] > 0 && mean.df > 0 ? student_p(mean) : 1;
}

/* Harris divides by reach + 1, about half the shifts, to cover the worst case. With a second test
 * to pass, their plain share is enough. */
double sequence_p(SequenceTest *test, const double *y, double *p_sessions) {
    *p_sessions = test->piece_count ? p_across_sessions(test, y) : 0;
    if (!test->piece_count) {
        return shift_p(test->shifter.rho, test->reach);
    }
    size_t attaining = shifts_attaining(test->shifter.rho, test->reach);
    return fmax(*p_sessions, (double)attaining / (double)(2 * test->reach + 1));
}

void sequence_test_free(SequenceTest *test) {
    shifter_free(&test->shifter);
    nuisance_free(&test->places);
    free(test->piece_starts);
    free(test->x_within);
    free(test->y_rest);
}
