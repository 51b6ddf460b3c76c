/* evidence: which of several fitted models describes a cohort best. */
#include "base/memory.h"
#include "evidence/comparison.h"
#include "stream/filter.h"

static FitTables fits;

static const Option options[] = {
    {"fits", "TABLES", "the tables of fits to compare; all of them unless given",
     .list = &fits.wanted},
    {"unit", "COLS", "the columns that name a subject; qlearn's --by unless given",
     .list = &fits.unit},
    {"by", "COLS", "compare the models within each group of subjects", .list = &fits.by},
    {0},
};

static bool side(Stage *stage, const Frame *frame, Error *err) {
    return fit_tables_take(&fits, stage, frame, err);
}

static bool drain(Stage *stage, Table *table, Error *err) {
    (void)table;
    OWNED_BY(table_free) Table gathered = {0};
    OWNED_BY(table_free) Table result = {0};
    return fit_tables_gather(&fits, stage, &gathered, err) &&
           compare_fits(&fits, &gathered, &result, err) &&
           stage_put_rows(stage, "evidence", &result, err);
}

int main(int argc, char **argv) {
    static const Filter filter = {
        .usage = {"evidence", "compare the models that were fitted to a cohort", options},
        .main = "evidence",
        .side = side,
        .drain = drain,
    };
    int status = filter_main(&filter, argc, argv);
    fit_tables_free(&fits);
    return status;
}
