#include "inference/inference.h"

#include "base/memory.h"
#include "stats/shift.h"
#include "stats/significance.h"

const Option *inference_options(Inference *inference) {
    const Option options[] = {
        {"unit", "COLS", "columns that name the independent units, such as animals",
         .list = &inference->unit},
        {"independent", NULL, "declare that the rows are independent of one another",
         .flag = &inference->independent},
        {"shifts", "N", "how far the shift test reaches, instead of a tenth of the rows",
         .integer = &inference->shifts, .min = SHIFT_LEAST_REACH, .max = 1e9},
        {"confidence", "LEVEL", "coverage of the intervals", "0.95",
         .number = &inference->confidence, .min = 0.5, .max = 0.9999},
        {"stars", "p|p_holm|p_naive", "the column that the stars follow", "p",
         .choice = &inference->stars},
        {0},
    };
    static Option kept[COUNT_OF(options)];
    return memcpy(kept, options, sizeof options);
}

bool inference_check(const Inference *inference, Error *err) {
    if ((inference->unit.count > 0) + inference->independent + (inference->shifts > 0) > 1) {
        return FAIL_USAGE(err, "--unit, --independent and --shifts belong to different tests; "
                               "give one of them");
    }
    return true;
}

/* For a column that the result is known to have. */
static Cell *cells_named(const Table *result, const char *name) {
    size_t column = 0;
    table_has(result, name, &column);
    return result->columns[column].cells;
}

void inference_finish(const Inference *inference, Table *result) {
    static const char *const sources[] = {"p", "p_holm", "p_naive"};
    significance_holm(cells_named(result, "p"), result->row_count, cells_named(result, "p_holm"));
    const Cell *p = cells_named(result, sources[inference->stars]);
    Cell *stars = cells_named(result, "stars");
    for (size_t row = 0; row < result->row_count; row++) {
        stars[row] = isnan(p[row]) ? CELL_MISSING : cell_label(significance_stars(p[row]));
    }
}
