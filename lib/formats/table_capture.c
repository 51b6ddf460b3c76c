#include "formats/table_capture.h"

#include "base/memory.h"
#include "table/axes.h"

#include <sys/mman.h>
#include <unistd.h>

static bool is_in_file(const Column *column) {
    return column->along && column->storage != STORED_AXIS;
}

void table_capture_start(TableCapture *capture, const Table *table, const Output *beside) {
    AxisSet hidden = table_all_axes(table);
    *capture = (TableCapture){.beside = beside};
    table_add_layout_of(&capture->layout, table);
    for (size_t c = 0; c < table->column_count; c++) {
        const Column *column = &table->columns[c];
        hidden &= column->storage == STORED_AXIS ? ~column->along : ~0U;
        if (!column->along) {
            table_add_column_like(&capture->own, column);
        }
    }
    for (size_t a = 0; a < table->axis_count; a++) {
        if (hidden >> a & 1) {
            table_show_axis(&capture->layout, a);
        }
    }
    capture->files = NEW(Output, capture->layout.column_count + 1);
}

/* A file is opened when first needed, and what was skipped before that reads as zeros. */
static bool write_at(const TableCapture *capture, Output *file, size_t offset, const void *bytes,
                     size_t size, Error *err) {
    return (file->name || output_open_scratch(file, capture->beside, err)) &&
           (lseek(file->fd, (off_t)offset, SEEK_SET) >= 0 || output_failed(file, err)) &&
           output_write(file, bytes, size, err);
}

static bool add_blocks(TableCapture *capture, const Table *table, size_t c, Error *err) {
    const Column *column = &table->columns[c];
    size_t row_bytes = table_row_bytes(table, column);
    size_t size = table->row_count * row_bytes;
    bool blanks = table->absent && column->along == table_all_axes(table);
    OWNED void *copy = blanks ? memcpy(NEW(uint8_t, size), column->codes, size) : NULL;
    for (size_t i = 0, count = table->row_count * table_block_size(table); copy && i < count; i++) {
        if (table->absent[i] && column->storage == STORED_FLOATS) {
            ((float *)copy)[i] = NAN;
        } else if (table->absent[i] && column->storage == STORED_CELLS) {
            ((Cell *)copy)[i] = CELL_MISSING;
        }
    }
    return write_at(capture, &capture->files[c], capture->own.row_count * row_bytes,
                    copy ? copy : column->codes, size, err);
}

static bool add_absent(TableCapture *capture, const Table *table, Error *err) {
    size_t size = table_block_size(table);
    return table_long_rows(table) == table->row_count * size ||
           write_at(capture, &capture->files[capture->layout.column_count],
                    capture->own.row_count * size, table->absent, table->row_count * size, err);
}

bool table_capture_add(TableCapture *capture, const Table *table, Error *err) {
    OWNED Column *columns = NEW(Column, table->column_count);
    Table own = {.columns = columns};
    bool ok = add_absent(capture, table, err);
    for (size_t c = 0; ok && table->row_count > 0 && c < table->column_count; c++) {
        if (!table->columns[c].along) {
            columns[own.column_count++] = table->columns[c];
        }
        ok = !is_in_file(&table->columns[c]) || add_blocks(capture, table, c, err);
    }
    table_append(&capture->own, &own, 0, table->row_count);
    return ok;
}

static bool map_column(const Table *whole, Column *column, Output *file, Error *err) {
    size_t size = whole->row_count * table_row_bytes(whole, column);
    void *mapped = ftruncate(file->fd, (off_t)size) == 0
                       ? mmap(NULL, size, PROT_READ, MAP_SHARED, file->fd, 0)
                       : MAP_FAILED;
    column->codes = mapped == MAP_FAILED ? NULL : mapped;
    return column->codes || output_failed(file, err);
}

bool table_capture_finish(TableCapture *capture, Error *err) {
    const Table *layout = &capture->layout;
    size_t count = layout->column_count;
    Table *whole = &capture->whole;
    *whole = (Table){.columns = NEW(Column, count + 1),
                     .row_count = capture->own.row_count,
                     .axis_count = layout->axis_count,
                     .axes = layout->axes};
    const Column absent = {intern("absent"), intern(""), .storage = STORED_CODES,
                           .along = table_all_axes(layout)};
    bool ok = true;
    for (size_t c = 0, own = 0; ok && c < count + (capture->files[count].name != NULL); c++) {
        Column *column = &whole->columns[whole->column_count++];
        *column = c < count ? layout->columns[c] : absent;
        if (!column->along) {
            *column = capture->own.columns[own++];
        } else if (capture->files[c].name) {
            ok = map_column(whole, column, &capture->files[c], err);
        }
    }
    return ok;
}

void table_capture_free(TableCapture *capture) {
    const Table *whole = &capture->whole;
    for (size_t c = 0; capture->files && c <= capture->layout.column_count; c++) {
        if (c < whole->column_count && capture->files[c].name && whole->columns[c].codes) {
            munmap(whole->columns[c].codes,
                   whole->row_count * table_row_bytes(whole, &whole->columns[c]));
        }
        output_discard(&capture->files[c]);
    }
    free(capture->files);
    free(whole->columns);
    table_free(&capture->layout);
    table_free(&capture->own);
}

void captured_release(const Table *table, const Column *column, size_t row) {
    enum { STEP = 8 << 20 };
    size_t bytes = table_row_bytes(table, column);
    size_t from = row * bytes / STEP * STEP;
    size_t to = (row + 1) * bytes / STEP * STEP;
    if (is_in_file(column) && to > from) {
        madvise(column->codes + from, to - from, MADV_DONTNEED);
    }
}

const Cell *captured_cells(const Table *table, const Column *column, size_t *count) {
    *count = table_width(table, column->along);
    if (column->storage == STORED_AXIS) {
        return table->axes[column_axis(column)].values;
    }
    *count *= table->row_count;
    return column->storage == STORED_CELLS ? column->cells : NULL;
}
