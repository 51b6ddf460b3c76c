/* A signal in a MATLAB file as plot-export writes it. The first variables are `data`, `time` and
 * `rate`, which are not compressed, so the samples are read where they lie. */
#include "base/limits.h"
#include "formats/array_store.h"
#include "formats/fields.h"
#include "formats/matlab/level5.h"
#include "formats/recording.h"

/* A matrix of doubles with a name of four letters. */
enum {
    AT_ROWS = 32,
    AT_COLUMNS = 36,
    AT_NAME = 44,
    AT_VALUE_TYPE = 48,
    AT_VALUE_BYTES = 52,
    MATRIX_HEADER_BYTES = 56,
};

typedef struct {
    size_t rows;
    size_t columns;
    off_t values;
} Matrix;

static bool is_matrix(const unsigned char *head, const char *name) {
    return field_u32(head) == MI_MATRIX && memcmp(head + AT_NAME, name, strlen(name)) == 0 &&
           field_u32(head + AT_VALUE_TYPE) == MI_DOUBLE &&
           field_u32(head + AT_VALUE_BYTES) ==
               (double)field_u32(head + AT_ROWS) * field_u32(head + AT_COLUMNS) * sizeof(double);
}

/* Moves `offset` on to the next. */
static bool read_matrix(const Input *input, const char *name, off_t *offset, Matrix *matrix,
                        Error *err) {
    unsigned char head[MATRIX_HEADER_BYTES];
    if (!input_read_at(input, *offset, head, sizeof head, err)) {
        return false;
    }
    *matrix = (Matrix){field_u32(head + AT_ROWS), field_u32(head + AT_COLUMNS),
                       *offset + MATRIX_HEADER_BYTES};
    *offset = matrix->values + field_u32(head + AT_VALUE_BYTES);
    return is_matrix(head, name) ||
           FAIL_IN(input, err,
                   "its variable '%s' is not as plot-export wrote it; choose with --variables",
                   name);
}

static bool add_channels(Track *track, const Input *input, size_t count, Error *err) {
    const char *variables[] = {intern("channels"), intern("units")};
    const Names wanted = {.count = COUNT_OF(variables), .items = variables};
    OWNED_BY(table_free) Table table = {0};
    if (!table_file_read_variables(input_path(input), &wanted, &table, err)) {
        return false;
    }
    if (table.row_count != count || count > MAX_CHANNELS) {
        return FAIL_IN(input, err, "it has %zu channels, and names for %zu", count,
                       table.row_count);
    }
    for (size_t i = 0; i < count; i++) {
        track_add_channel(
            track, (Channel){.name = cell_name(table_cell_or(&table, "channels", i, CELL_MISSING)),
                             .unit = cell_name(table_cell_or(&table, "units", i, CELL_MISSING)),
                             .gain = 1});
    }
    return true;
}

static bool place_rows(Track *track, const Input *input, Matrix time, Error *err) {
    enum { STEP = 1 << 15 };
    OWNED double *times = NEW(double, STEP);
    for (size_t first = 0; first < time.columns; first += STEP) {
        const size_t count = size_min(STEP, time.columns - first);
        if (!input_read_at(input, time.values + (off_t)(first * sizeof *times), times,
                           count * sizeof *times, err)) {
            return false;
        }
        for (size_t i = 0; i < count; i++) {
            store_place(track->store, track->stored.rate, 1, times[i]);
        }
        if (!store_check_stretches(track->store->stretch_count, err)) {
            return FAIL_WITHIN(err, "%s", input->name);
        }
    }
    return true;
}

static bool open_signal(Reader *reader, const char *address, Error *err) {
    (void)address;
    Recording *recording = recording_init(reader);
    const Input *input = reader->input;
    off_t offset = MAT_HEADER_BYTES;
    Matrix data;
    Matrix time;
    Matrix rate;
    Track *track = recording_add_track(recording, NAN, SAMPLE_FLOAT64);
    if (!read_matrix(input, "data", &offset, &data, err) ||
        !read_matrix(input, "time", &offset, &time, err) ||
        !read_matrix(input, "rate", &offset, &rate, err) ||
        !input_read_at(input, rate.values, &track->stored.rate, sizeof(double), err) ||
        !add_channels(track, input, data.rows, err)) {
        return false;
    }
    track->store =
        array_store_new((ArrayLayout){{sizeof(double), ELEMENT_FLOAT, false}, data.rows, false});
    if (array_store_add(track->store, input, data.values, data.columns) != time.columns) {
        return FAIL_IN(input, err, "it has %zu samples, and %zu times", data.columns, time.columns);
    }
    return place_rows(track, input, time, err) && recording_start(recording, err);
}

/* The columns of a table are one wide. */
static bool recognise(const unsigned char *head, size_t size, const ReadOptions *options) {
    if (size < MAT_HEADER_BYTES + MATRIX_HEADER_BYTES || options->variables.count > 0 ||
        !field_starts(head, size, MATLAB_EXPORT)) {
        return false;
    }
    const unsigned char *first = head + MAT_HEADER_BYTES;
    return is_matrix(first, "data") && field_u32(first + AT_ROWS) > 0 &&
           field_u32(first + AT_COLUMNS) > 1;
}

const Format matlab_signal_format = {
    .name = "MATLAB",
    .recognise = recognise,
    .seeks = true,
    .size = sizeof(Recording),
    .open = open_signal,
};
