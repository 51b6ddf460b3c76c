/* contrast: whether a measure differs between two conditions, or from another column. */
#include "contrast/contrasts.h"
#include "stream/filter.h"

static ContrastSettings settings;
static bool mu_given;

static const Option options[] = {
    {"y", "COLS", "the measures to compare", .list = &settings.y, .required = true},
    {"between", "COL", "compare the rows of two values of this column", .text = &settings.between},
    {"levels", "A,B", "those two values, where there are more or their order matters",
     .list = &settings.levels},
    {"against", "COLS", "compare with these columns row by row: one for each y, or one for all",
     .list = &settings.against},
    {"mu", "VALUE", "otherwise, compare with this number", "0", .number = &settings.mu,
     .given = &mu_given},
    {"test", "auto|t|rank", "the kind of test; auto asks Shapiro-Wilk", "auto",
     .choice = &settings.choice.family},
    {"equal-variance", NULL, "use Student's unpaired t-test instead of Welch's",
     .flag = &settings.choice.equal_variance},
    {"interleaved", NULL, "the two levels are mixed through time: take p from the shift test",
     .flag = &settings.interleaved},
    {0},
};

static Contrasts contrasts;

static bool setup(Stage *stage, Error *err) {
    (void)stage;
    const Inference *inference = &settings.inference;
    if ((settings.between != NULL) + (settings.against.count > 0) + mu_given > 1) {
        return FAIL_USAGE(err, "give only one of --between, --against and --mu");
    }
    if (!settings.between && (settings.levels.count || settings.interleaved)) {
        return FAIL_USAGE(err, "--levels and --interleaved need --between COL");
    }
    if (settings.levels.count && settings.levels.count != LEVEL_COUNT) {
        return FAIL_USAGE(err, "--levels takes two values, as in --levels late,early");
    }
    if (settings.against.count > 1 && settings.against.count != settings.y.count) {
        return FAIL_USAGE(err, "--against takes one column, or as many as --y");
    }
    if (settings.interleaved && (inference->unit.count || inference->independent)) {
        return FAIL_USAGE(err, "give only one of --unit, --independent and --interleaved");
    }
    if (inference->shifts && !settings.interleaved) {
        return FAIL_USAGE(err, "--shifts belongs to the shift test; add --interleaved");
    }
    return inference_check(inference, err);
}

static bool start(Stage *stage, Table *table, Error *err) {
    return contrasts_init(&contrasts, &settings, table, &stage->by, err);
}

static bool flow(Stage *stage, Table *table, Error *err) {
    (void)stage;
    return contrasts_collect(&contrasts, table, err);
}

static bool drain(Stage *stage, Table *table, Error *err) {
    (void)table;
    if (settings.between && !levels_finish(&contrasts.levels, err)) {
        return false;
    }
    size_t groups = contrasts.collection.group_count;
    for (size_t group = 0; group < groups; group++) {
        contrasts_add_group(&contrasts, group);
        if (!stage_progress(stage, group + 1, groups, err)) {
            return false;
        }
    }
    inference_finish(&settings.inference, &contrasts.result);
    return stage_put_rows(stage, stage_prefixed(stage, "contrasts"), &contrasts.result, err);
}

int main(int argc, char **argv) {
    const Filter filter = {
        .usage = {"contrast", "test a difference between two conditions or columns", options,
                  inference_options(&settings.inference)},
        .main = "contrasts",
        .setup = setup,
        .table = {.start = start, .flow = flow, .grouped = true},
        .drain = drain,
    };
    int status = filter_main(&filter, argc, argv);
    contrasts_free(&contrasts);
    return status;
}
