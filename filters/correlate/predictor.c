#include "correlate/predictor.h"

#include "base/memory.h"
#include "stats/ranks.h"

#include <string.h>

Predictor predictor_of(const Design *design, bool ranked) {
    size_t count = design->count;
    Predictor predictor = {
        .design = *design, .by_value = regression_of(design), .y = NEW(double, count)};
    if (ranked) {
        double *ranks = predictor.ranks = NEW(double, (1 + design->control_count) * count);
        ranks_assign(design->x, count, ranks);
        for (size_t i = 0; i < design->control_count; i++) {
            ranks_assign(design_control(design, i), count, ranks + (1 + i) * count);
        }
        predictor.design.x = ranks;
        predictor.design.controls = ranks + count;
        predictor.design.stride = count;
        predictor.by_rank = regression_of(&predictor.design);
    }
    return predictor;
}

PredictorFit predictor_fit(Predictor *predictor, const double *y) {
    size_t count = predictor->design.count;
    PredictorFit fit;
    fit.line = fit.chosen =
        regression_fit(&predictor->by_value, memcpy(predictor->y, y, count * sizeof *y));
    if (predictor->ranks) {
        ranks_assign(y, count, predictor->y);
        fit.chosen = regression_fit(&predictor->by_rank, predictor->y);
    }
    return fit;
}

void predictor_free(Predictor *predictor) {
    regression_free(&predictor->by_value);
    regression_free(&predictor->by_rank);
    free(predictor->ranks);
    free(predictor->y);
    *predictor = (Predictor){0};
}
