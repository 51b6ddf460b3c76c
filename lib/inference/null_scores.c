#include "inference/null_scores.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "stats/series.h"
#include "stats/significance.h"

#include <math.h>
#include <string.h>

NullScores null_scores_new(size_t reach, size_t resamples) {
    return (NullScores){.reach = reach,
                        .resamples = resamples,
                        .t = NEW(float, replicas_room(size_max(2 * reach, resamples) + 1)),
                        .replicas_kind = NULL_NONE};
}

void null_scores_free(NullScores *scores) {
    replicas_free(&scores->replicas);
    free(scores->t);
    free(scores->ids);
    free(scores->x);
}

void null_scores_of_shifts(NullScores *scores, const double *rho, size_t reach, double df,
                           bool confirmed) {
    if (scores->reach == 0) {
        return;
    }
    scores->kind = NULL_SHIFTS;
    scores->count = 2 * scores->reach + 1;
    scores->df = df;
    /* Replica 0 is no shift; then come those forwards, and those backwards from the furthest. A
     * cell with too few rows to reach so far goes round its own shifts again. */
    size_t own = 2 * reach + 1;
    size_t furthest_back = (reach + own - scores->reach % own) % own;
    for (size_t replica = 0, at = reach; replica < scores->count; replica++) {
        at = replica == scores->reach + 1 ? furthest_back : at;
        scores->t[replica] = isnan(rho[at]) ? 0 : (float)rho[at];
        at = at + 1 < own ? at + 1 : 0;
    }
    scores->t[0] = confirmed ? scores->t[0] : 0;
    memset(scores->t + scores->count, 0,
           (replicas_room(scores->count) - scores->count) * sizeof(float));
    correlations_to_t(scores->t, replicas_room(scores->count), df);
}

/* `x` is NULL for signs. */
static Replicas *replicas_for(NullScores *scores, Members members, const double *x, double df) {
    NullKind kind = x ? NULL_ORDERS : NULL_SIGNS;
    size_t count = members.count;
    if (kind != scores->replicas_kind || count != scores->replicas.member_count ||
        memcmp(members.ids, scores->ids, count * sizeof *members.ids) != 0 ||
        (x && memcmp((const void *)x, (const void *)scores->x, count * sizeof *x) != 0)) {
        replicas_free(&scores->replicas);
        scores->replicas = x ? replicas_of_orders(members, x, scores->resamples)
                             : replicas_of_signs(members, scores->resamples);
        scores->replicas_kind = kind;
        memcpy(RESIZE(scores->ids, count), members.ids, count * sizeof *members.ids);
        free(scores->x);
        scores->x = x ? series_copy(x, count) : NULL;
    }
    scores->kind = kind;
    scores->count = scores->replicas.count;
    scores->df = df;
    return &scores->replicas;
}

void null_scores_of_signs(NullScores *scores, Members members, const double *values) {
    null_scores_of_orders(scores, members, NULL, values, (double)members.count - 1);
}

void null_scores_of_orders(NullScores *scores, Members members, const double *x,
                           const double *values, double df) {
    if (scores->resamples && df > 0) {
        replicas_t(replicas_for(scores, members, x, df), values, df, scores->t);
    }
}

void null_scores_of_sides(NullScores *scores, Members members, const double *is_a,
                          const double *values, double df) {
    if (scores->resamples && df > 0) {
        replicas_welch_t(replicas_for(scores, members, is_a, df), values,
                         (size_t)series_sum(is_a, members.count), scores->t);
    }
}

const char *sequence_status(SequenceState state) {
    static const char *const statuses[] = {
        [SEQUENCE_READY] = "ok",
        [SEQUENCE_TOO_SHORT] = "too_few_rows_to_shift",
        [SEQUENCE_X_FLAT] = "varies_only_at_ends",
        [SEQUENCE_X_SESSIONS] = "fixed_by_sessions",
    };
    return statuses[state];
}

SequenceResult null_scores_test_sequence(NullScores *scores, SequenceTest *test, const double *y) {
    if (test->state != SEQUENCE_READY) {
        return (SequenceResult){NAN, NAN, sequence_status(test->state)};
    }
    const double *rho = sequence_correlate(test, y);
    double unshifted = rho[test->reach];
    if (isnan(unshifted)) {
        return (SequenceResult){
            NAN, NAN, sequence_status(test->piece_count ? SEQUENCE_X_SESSIONS : SEQUENCE_X_FLAT)};
    }
    double p_sessions;
    double p = sequence_p(test, y, &p_sessions);
    null_scores_of_shifts(scores, rho, test->reach, (double)(test->count - 2 * test->reach - 2),
                          p_sessions <= SIGNIFICANCE_LEVEL);
    return (SequenceResult){p, unshifted, "ok"};
}
