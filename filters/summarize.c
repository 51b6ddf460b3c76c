/* summarize: means, spreads and sums of columns, by group or by bin. */
#include "stream/filter.h"
#include "summarize/summary.h"

static SummarySettings settings;
static bool origin_given;
static bool drop_input;

static const Option options[] = {
    {"y", "COLS", "the columns to summarise", .list = &settings.y, .required = true},
    {"stats", "LIST", "any of n, mean, sd, sem, median, sum, min, max and cumsum", "n,mean,sd,sem",
     .list = &settings.statistics},
    {"bin", "COL", "also group by bins of this column", .text = &settings.bin},
    {"width", "W", "the width of a bin", .number = &settings.width, .positive = true},
    {"origin", "X", "where one bin ends and the next begins", "0", .number = &settings.origin,
     .given = &origin_given},
    {"unit", "COLS", "average within each unit, such as an animal, and summarise the averages",
     .list = &settings.unit},
    {"accumulate", "COLS", "first make each value a running total over the rows equal in these",
     .list = &settings.accumulate},
    {"long", NULL, "give each variable a row instead of columns", .flag = &settings.is_long},
    {"drop-input", NULL, "do not pass the table on", .flag = &drop_input},
    {0},
};

static Summary summary;

static bool setup(Stage *stage, Error *err) {
    if (settings.bin && isnan(settings.width)) {
        return FAIL_USAGE(err, "--bin needs --width, as in --bin trial --width 50");
    }
    if (!settings.bin && (!isnan(settings.width) || origin_given)) {
        return FAIL_USAGE(err, "--width and --origin need --bin COL");
    }
    (void)stage;
    return summary_init(&summary, &settings, err);
}

static Modes modes(const Stage *stage) {
    (void)stage;
    return (Modes){.consumes_table = drop_input, .reads_table = true};
}

static bool start(Stage *stage, Table *table, Error *err) {
    return summary_start(&summary, table, &stage->by, err);
}

static bool flow(Stage *stage, Table *table, Error *err) {
    (void)stage;
    return summary_add(&summary, table, err);
}

static bool drain(Stage *stage, Table *table, Error *err) {
    (void)table;
    return summary_write(&summary, stage, stage_prefixed(stage, "summary"), err);
}

int main(int argc, char **argv) {
    static const Filter filter = {
        .usage = {"summarize", "means, spreads and sums of columns, by group or bin", options},
        .main = "summary",
        .setup = setup,
        .modes = modes,
        .table = {.start = start, .flow = flow, .grouped = true, .blocks = true},
        .drain = drain,
    };
    int status = filter_main(&filter, argc, argv);
    summary_free(&summary);
    return status;
}
