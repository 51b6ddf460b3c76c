#include "analysis/tracking/outcomes.h"

#include "base/memory.h"

#include <float.h>

/* The tracker's details follow these, and then the squared error if there is a truth. */
enum { PREDICTION, ESTIMATE, RPE, LEARNING_RATE, FIRST_DETAIL };

bool outcomes_choose(Outcomes *outcomes, const Names *details, Error *err) {
    names_split(&outcomes->names, "prediction,estimate,rpe,learning_rate", ',');
    for (size_t i = 0; i < details->count; i++) {
        names_add(&outcomes->names, details->items[i]);
    }
    if (outcomes->truth) {
        names_add(&outcomes->names, "squared_error");
    }
    for (size_t i = 0; i < outcomes->only.count; i++) {
        if (!names_find(&outcomes->names, outcomes->only.items[i], NULL)) {
            return FAIL_USAGE(err,
                              "--only: no column '%s' is added with these options; choose from %s",
                              outcomes->only.items[i], names_join(&outcomes->names));
        }
    }
    outcomes->columns = NEW(size_t, outcomes->names.count);
    outcomes->arrays = NEW(double *, outcomes->names.count);
    return true;
}

bool outcomes_add(Outcomes *outcomes, const Stage *stage, Table *table, const char *unit,
                  Error *err) {
    if (outcomes->truth && !table_find(table, outcomes->truth, &outcomes->truth_column, err)) {
        return false;
    }
    for (size_t i = 0; i < outcomes->names.count; i++) {
        const char *name = outcomes->names.items[i];
        bool wanted = outcomes->only.count == 0 || names_find(&outcomes->only, name, NULL);
        outcomes->columns[i] = SIZE_MAX;
        if (wanted && !stage_add_column(stage, table, name, i <= RPE ? unit : "",
                                        &outcomes->columns[i], err)) {
            return false;
        }
    }
    return true;
}

static bool added(const Outcomes *outcomes, size_t outcome) {
    return outcomes->columns[outcome] != SIZE_MAX;
}

void outcomes_aim(Outcomes *outcomes, Table *table, Track *track) {
    /* Predictions and estimates are read back, so each has its own part. The rest share one. */
    RESERVE(outcomes->scratch, outcomes->capacity, (RPE + 1) * table->row_count + 1);
    for (size_t i = 0; i < outcomes->names.count; i++) {
        outcomes->arrays[i] = added(outcomes, i)
                                  ? table->columns[outcomes->columns[i]].cells
                                  : outcomes->scratch + size_min(i, RPE) * table->row_count;
    }
    track->prediction = outcomes->arrays[PREDICTION];
    track->estimate = outcomes->arrays[ESTIMATE];
    track->learning_rate = outcomes->arrays[LEARNING_RATE];
    track->details = outcomes->arrays + FIRST_DETAIL;
}

/* a - b, or its square: missing where either is, and otherwise finite. */
static void subtract(const double *a, const double *b, bool squared, double *results,
                     size_t count) {
    for (size_t i = 0; i < count; i++) {
        double result = squared ? (a[i] - b[i]) * (a[i] - b[i]) : a[i] - b[i];
        results[i] = fabs(result) > DBL_MAX ? copysign(DBL_MAX, result) : result;
    }
}

bool outcomes_finish(const Outcomes *outcomes, const Table *table, const Track *track, Error *err) {
    if (added(outcomes, RPE)) {
        subtract(track->inputs[INPUT_REWARD], track->prediction, false, outcomes->arrays[RPE],
                 table->row_count);
    }
    const size_t last = outcomes->names.count - 1;
    if (outcomes->truth && added(outcomes, last) && table->row_count > 0) {
        const double *truth = table_numbers(table, outcomes->truth_column, err);
        if (!truth) {
            return false;
        }
        subtract(track->estimate, truth, true, outcomes->arrays[last], table->row_count);
    }
    return true;
}
