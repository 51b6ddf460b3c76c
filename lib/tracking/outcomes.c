#include "tracking/outcomes.h"

#include "base/memory.h"
#include "base/simd_math.h"

#include <float.h>

/* The tracker's details follow these, and then the squared error if there is a truth. */
enum { PREDICTION, ESTIMATE, RPE, LEARNING_RATE, FIRST_DETAIL };

bool outcomes_add(Outcomes *outcomes, const Stage *stage, Table *table, const char *unit,
                  Error *err) {
    OWNED_BY(names_free) Names names = {0};
    names_split(&names, "prediction,estimate,rpe,learning_rate", ',');
    for (size_t i = 0; i < outcomes->details.count; i++) {
        names_add(&names, outcomes->details.items[i]);
    }
    if (outcomes->truth) {
        if (!table_find(table, outcomes->truth, &outcomes->truth_column, err)) {
            return false;
        }
        names_add(&names, "squared_error");
    }
    outcomes->first_column = table->column_count;
    outcomes->detail_cells = NEW(double *, outcomes->details.count);
    for (size_t i = 0, column; i < names.count; i++) {
        if (!stage_add_column(stage, table, names.items[i], i <= RPE ? unit : "", &column, err)) {
            return false;
        }
    }
    return true;
}

void outcomes_aim(Outcomes *outcomes, Table *table, Course *course) {
    const Column *added = &table->columns[outcomes->first_column];
    course->prediction = added[PREDICTION].cells;
    course->estimate = added[ESTIMATE].cells;
    course->learning_rate = added[LEARNING_RATE].cells;
    course->details = outcomes->detail_cells;
    for (size_t i = 0; i < outcomes->details.count; i++) {
        outcomes->detail_cells[i] = added[FIRST_DETAIL + i].cells;
    }
}

/* a - b, or its square: missing where either is, and otherwise finite. */
VECTORISED static void subtract(const double *a, const double *b, bool squared, double *results,
                                size_t count) {
    for (size_t i = 0; i < count; i += DOUBLE_LANES) {
        const size_t lanes = size_min(count - i, DOUBLE_LANES);
        Doubles result = doubles_load(&a[i], lanes) - doubles_load(&b[i], lanes);
        if (squared) {
            result *= result;
        }
        result = doubles_select(result > DBL_MAX, doubles_of(DBL_MAX), result);
        result = doubles_select(result < -DBL_MAX, doubles_of(-DBL_MAX), result);
        doubles_store(&results[i], result, lanes);
    }
}

bool outcomes_finish(const Outcomes *outcomes, Table *table, const Course *course, Error *err) {
    const Column *added = &table->columns[outcomes->first_column];
    subtract(course->inputs[INPUT_REWARD], course->prediction, false, added[RPE].cells,
             table->row_count);
    if (!outcomes->truth || table->row_count == 0) {
        return true;
    }
    const double *truth = table_numbers(table, outcomes->truth_column, err);
    if (truth) {
        subtract(course->estimate, truth, true, added[FIRST_DETAIL + outcomes->details.count].cells,
                 table->row_count);
    }
    return truth != NULL;
}
