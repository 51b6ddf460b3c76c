/* reject: blanks and flags band power that is far above its mean. */
#include "reject/outliers.h"
#include "stream/filter.h"

static Outliers outliers;
static bool running;

static const Option options[] = {
    {"factor", "K", "blank power above this many times the mean", .initial = "5",
     .number = &outliers.factor, .min = 1, .max = 1e6},
    {"bands", "NAMES", "the bands to test, if not all", .list = &outliers.names},
    {"running", NULL, "judge each row at once, by the rows so far", .flag = &running},
    {0},
};

static Modes modes(const Stage *stage) {
    (void)stage;
    return (Modes){.holds_table = !running};
}

static bool start(Stage *stage, Table *table, Error *err) {
    return outliers_start(&outliers, stage, table, err);
}

/* Serves for each batch when running, and otherwise for the whole table. */
static bool blank(Stage *stage, Table *table, Error *err) {
    (void)stage;
    return outliers_blank(&outliers, table, running, err);
}

static const Filter filter = {
    .usage = {"reject", "blank and flag outlying band power", options},
    .modes = modes,
    .table = {start, blank, .grouped = true},
    .drain = blank,
};

int main(int argc, char **argv) {
    int status = filter_main(&filter, argc, argv);
    outliers_free(&outliers);
    return status;
}
