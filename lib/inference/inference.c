#include "inference/inference.h"

#include "base/memory.h"
#include "stats/shift.h"

#include <string.h>

const Option *inference_options(Inference *inference) {
    const Option options[] = {
        {"unit", "COLS", "columns that name the independent units, such as animals",
         .list = &inference->unit},
        {"independent", NULL, "declare that the rows are independent of one another",
         .flag = &inference->independent},
        {"session", "COL", "the column that tells sessions apart, or none", "session",
         .text = &inference->session, .given = &inference->session_given},
        {"shifts", "N", "how far the shift test reaches, instead of a tenth of the rows",
         .integer = &inference->shifts, .min = SHIFT_LEAST_REACH, .max = 1e9},
        {"across", "COLS", "test each value of these columns, and correct over them all",
         .list = &inference->across},
        {"correct", "cluster|max|fdr", "how p_corrected allows for many tests", "cluster",
         .choice = &inference->correction, .given = &inference->correction_given},
        {"resamples", "N", "random signs or orders behind p_corrected", "999",
         .integer = &inference->resamples, .min = 19, .max = 99999},
        {"confidence", "LEVEL", "coverage of the intervals", "0.95",
         .number = &inference->confidence, .min = 0.5, .max = 0.9999},
        {"stars", "p_corrected|p|p_holm|p_naive", "the column that the stars follow", "p_corrected",
         .choice = &inference->stars},
        {"drop-input", NULL, "do not pass the table on", .flag = &inference->drop_input},
        {0},
    };
    static Option kept[COUNT_OF(options)];
    return memcpy(kept, options, sizeof options);
}

bool inference_check(const Inference *inference, Error *err) {
    if (inference->independent && inference->shifts > 0) {
        return FAIL_USAGE(err, "--independent and --shifts belong to different tests; give one");
    }
    return true;
}
