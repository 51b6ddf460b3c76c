#include "formats/row_time.h"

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
