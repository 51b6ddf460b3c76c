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
    {"test", "auto|t|rank", "the kind of test; auto is t for p, and asks Shapiro-Wilk for p_naive",
     "auto", .choice = &settings.family},
    {"equal-variance", NULL, "use Student's unpaired t-test instead of Welch's",
     .flag = &settings.equal_variance},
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
    if (settings.interleaved + (inference->unit.count > 0) + inference->independent > 1) {
        return FAIL_USAGE(err, "give only one of --unit, --independent and --interleaved");
    }
    if (inference->shifts && !settings.interleaved) {
        return FAIL_USAGE(err, "--shifts belongs to the shift test; add --interleaved");
    }
    return inference_check(inference, err);
}

static Modes modes(const Stage *stage) {
    (void)stage;
    return (Modes){.consumes_table = settings.inference.drop_input, .reads_table = true};
}

static bool start(Stage *stage, Table *table, Error *err) {
    if (settings.against.count > 1 && settings.against.count != settings.y.count) {
        return FAIL_USAGE(err, "--against takes one column, or as many as --y");
    }
    return contrasts_init(&contrasts, &settings, table, &stage->by, err);
}

static bool flow(Stage *stage, Table *table, Error *err) {
    (void)stage;
    return contrasts_collect(&contrasts, table, err);
}

static bool drain(Stage *stage, Table *table, Error *err) {
    return (!settings.between || levels_finish(&contrasts.levels, err)) &&
           analysis_finish(&contrasts.analysis, stage, table, err);
}

int main(int argc, char **argv) {
    const Filter filter = {
        .usage = {"contrast", "test a difference between two conditions or columns", options,
                  inference_options(&settings.inference)},
        .main = "contrasts",
        .setup = setup,
        .modes = modes,
        .table = {.start = start, .flow = flow, .grouped = true, .blocks = true},
        .drain = drain,
    };
    int status = filter_main(&filter, argc, argv);
    contrasts_free(&contrasts);
    return status;
}
