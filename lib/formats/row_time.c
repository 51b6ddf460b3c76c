#include "formats/row_time.h"

#include "formats/fields.h"

bool column_holds_times(const char *name) {
    static const char *const endings[] = {"time", "onset", NULL};
    const char *underscore = strrchr(name, '_');
    return name_among(underscore != NULL ? underscore + 1 : name, endings) &&
           strcasestr(name, "response_time") == NULL && strcasestr(name, "reaction") == NULL;
}

Mark row_time(const Table *table, size_t row) {
    Mark moment = {1, NAN};
    for (size_t i = 0; i < table->column_count; i++) {
        const Column *column = &table->columns[i];
        const Cell cell = column->along ? CELL_MISSING : column->cells[row];
        if (strcmp(column->name, CLOCK_COLUMN) == 0) {
            moment.clock = cell >= 1 && cell <= INT32_MAX ? (int64_t)cell : 0;
        } else if (cell_is_number(cell) && column_holds_times(column->name)) {
            moment.time = fmax(moment.time, cell);
        }
    }
    moment.time = moment.clock > 0 ? moment.time : NAN;
    return moment;
}
