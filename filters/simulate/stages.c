#include "simulate/stages.h"

#include "base/memory.h"
#include "simulate/player.h"

bool stages_add(FittedStages *stages, const Model *model, const Table *fits, size_t row,
                Error *err) {
    double centre = (table_cell_or(fits, "first_trial", row, NAN) +
                     table_cell_or(fits, "last_trial", row, NAN)) /
                    2;
    if (stages->count > 0 && !(centre > stages->items[stages->count - 1].centre)) {
        return FAIL(err,
                    "row %zu does not follow the one before; give the stages of one animal, "
                    "each with its first_trial and last_trial",
                    row + 1);
    }
    RESERVE(stages->items, stages->capacity, stages->count + 1);
    FittedStage *stage = &stages->items[stages->count++];
    stage->centre = centre;
    return parameters_from_row(model, fits, row, &stage->parameters, err);
}

void stages_free(FittedStages *stages) {
    free(stages->items);
}

const Parameters *stages_at(const FittedStages *stages, size_t trial) {
    size_t first = 0;
    for (size_t span = stages->count; span > 1; span -= span / 2) {
        const FittedStage *middle = &stages->items[first + span / 2];
        first += (double)trial + 1 > (middle[-1].centre + middle[0].centre) / 2 ? span / 2 : 0;
    }
    return &stages->items[first].parameters;
}
