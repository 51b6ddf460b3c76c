#include "trigger/latest_row.h"

#include "formats/row_time.h"

/* Live, this many rows are kept while no row of the main table comes to pass them. */
enum { MOST_WAITING = 1 << 16 };

static void forget(LatestRow *latest, size_t count) {
    table_drop_rows(&latest->side.table, count);
    latest->past -= size_min(latest->past, count);
}

bool latest_row_take(LatestRow *latest, const Stage *stage, const Frame *frame, Error *err) {
    if (stage->opening.live && latest->side.table.row_count > MOST_WAITING) {
        forget(latest, MOST_WAITING / 2);
    }
    return side_table_take(&latest->side, stage, frame, err);
}

void latest_row_add_columns(const LatestRow *latest, Table *joined) {
    const Table *side = &latest->side.table;
    for (size_t c = 0; c < side->column_count; c++) {
        const Column *column = &side->columns[c];
        const bool taken = table_has_exactly(joined, column->name, NULL);
        table_add_column(
            joined, taken ? intern_format("%s_%s", latest->side.name, column->name) : column->name,
            column->unit);
    }
}

/* A row without a time is later than nothing. */
static bool is_later(Mark side, Mark main) {
    return !isnan(side.time) && !isnan(main.time) &&
           (side.clock != main.clock ? side.clock > main.clock : side.time > main.time);
}

void latest_row_fill(LatestRow *latest, const Table *rows, Table *joined) {
    const Table *side = &latest->side.table;
    for (size_t row = 0; row < rows->row_count; row++) {
        const Mark now = row_time(rows, row);
        while (latest->past < side->row_count && !is_later(row_time(side, latest->past), now)) {
            latest->past++;
        }
        for (size_t c = 0; latest->past > 0 && c < side->column_count; c++) {
            joined->columns[rows->column_count + c].cells[row] =
                side->columns[c].cells[latest->past - 1];
        }
    }
    if (latest->past > 1) {
        forget(latest, latest->past - 1);
    }
}
