#include "formats/stamp_column.h"

#include "base/interrupt.h"
#include "formats/timeline.h"

#include <float.h>

enum { STEP = 1 << 15 };

static bool start(const StampColumn *column, const double *stamps, size_t count, Timeline *timeline,
                  Error *err) {
    StampEstimate estimate = stamps_estimate(stamps, count);
    double last = 0;
    if (column->single && !column->read(column->source, column->count - 1, 1, &last, err)) {
        return false;
    }
    estimate.rounding = fmax(estimate.rounding, fabs(last) * FLT_EPSILON);
    *timeline = timeline_start(estimate);
    return (isfinite(estimate.rate) && estimate.rate > 0) ||
           FAIL(err, "%s do not give a rate", column->name);
}

bool stamp_column_place(const StampColumn *column, Track *track, const Input *input, Error *err) {
    OWNED double *stamps = NEW(double, STEP);
    OWNED_BY(timeline_free) Timeline timeline = {0};
    for (size_t first = 0; first < column->count; first += STEP) {
        const size_t count = size_min(STEP, column->count - first);
        if (interrupt_requested()) {
            return FAIL(err, "interrupted");
        }
        if (!column->read(column->source, first, count, stamps, err) ||
            (first == 0 && !start(column, stamps, count, &timeline, err))) {
            return false;
        }
        for (size_t i = 0; i < count; i++) {
            if (!timeline_add(&timeline, 1, stamps[i], err)) {
                return FAIL_WITHIN(err, "%s", column->name);
            }
        }
    }
    return timeline_apply(&timeline, track, input, err) || FAIL_WITHIN(err, "%s", column->name);
}
