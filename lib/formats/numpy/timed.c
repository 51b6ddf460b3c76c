#include "formats/numpy/timed.h"

#include "base/limits.h"
#include "base/memory.h"
#include "formats/raw.h"
#include "formats/table_signal.h"

enum { BATCH_CELLS = 1 << 15 };

bool npy_has_times(const Npy *npy, const ReadOptions *options, bool *timed, Error *err) {
    const size_t width = npy->shape[1];
    const size_t told = raw_channel_count(options);
    double times[TELLING_ROWS];
    *timed = npy->rank == 2 && !npy->fortran_order && width > 1 && width <= MAX_COLUMNS &&
             npy->count / width >= TELLING_ROWS && (told == 0 || told == width - 1);
    for (size_t row = 0; *timed && row < TELLING_ROWS; row++) {
        if (!npy_read_numbers(npy, row * width, 1, &times[row], err)) {
            return false;
        }
    }
    *timed = *timed && rises_at_rate(times, options->rate);
    return true;
}

static bool next(Reader *reader, Frame *frame, Error *err) {
    TimedNpy *self = (TimedNpy *)reader;
    Stream *stream = reader->catalogue.streams[0];
    Table *table = &stream->table;
    const size_t width = table->column_count;
    const size_t rows = self->npy.count / width;
    const size_t count = size_min(rows - self->next_row, size_max(BATCH_CELLS / width, 1));
    OWNED double *values = NEW(double, count *width);
    if (count > 0 &&
        !npy_read_numbers(&self->npy, self->next_row * width, count * width, values, err)) {
        return false;
    }
    table_drop_rows(table, table->row_count);
    table_add_rows(table, count);
    for (size_t i = 0; i < count * width; i++) {
        table->columns[i % width].cells[i / width] = cell_of_number(values[i]);
    }
    self->next_row += count;
    reader->progress = (double)self->next_row / (double)rows;
    *frame = count > 0 ? stream_frame(stream, FRAME_ROWS) : (Frame){.kind = FRAME_CLOSE};
    return true;
}

void npy_start_timed(TimedNpy *self, const Npy *npy) {
    const Names *names = &self->reader.options.columns;
    Table *table = &reader_start_table(&self->reader)->table;
    table_add_column(table, "time", "s");
    for (size_t i = 1; i < npy->shape[1]; i++) {
        table_add_column(table, i <= names->count ? names->items[i - 1] : intern_format("ch%zu", i),
                         "");
    }
    self->npy = *npy;
    self->reader.next = next;
}
