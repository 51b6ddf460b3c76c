#include "align/offsets.h"

#include "base/memory.h"

static const double PPM = 1e-6;

enum { CLOCK, OFFSET, DRIFT, FIRST_PULSE, LAST_PULSE, READ_COLUMNS };

static const struct {
    const char *name;
    const char *unit;
    double absent; /* what is read when the column is not there */
} columns[] = {
    [CLOCK] = {CLOCK_COLUMN, "", 1},
    [OFFSET] = {"offset", "s", NAN},
    [DRIFT] = {"drift_ppm", "ppm", 0},
    [FIRST_PULSE] = {"first_pulse", "s", 0},
    [LAST_PULSE] = {"last_pulse", "s", INFINITY},
    {"n_table", "", NAN},
    {"n_recording", "", NAN},
    {"n_matched", "", NAN},
    {"residual_rms", "s", NAN},
    {"residual_max", "s", NAN},
};

static Offset offset_of_cells(const Cell cells[READ_COLUMNS]) {
    return (Offset){
        cells[CLOCK], {cells[FIRST_PULSE], cells[LAST_PULSE]}, cells[OFFSET], cells[DRIFT] * PPM};
}

Offset offset_of_match(const PulseMatch *match, Cell clock) {
    return (Offset){clock, match->span, line_fit_at(&match->line, match->span.from),
                    line_fit_slope(&match->line)};
}

double offset_apply(const Offset *offset, double time) {
    return time + offset->offset + offset->drift * (time - offset->span.from);
}

void offsets_add_columns(Table *offsets) {
    for (size_t c = 0; c < COUNT_OF(columns); c++) {
        table_add_column(offsets, columns[c].name, columns[c].unit);
    }
}

void offsets_fill_row(Table *offsets, const PulseMatch *match, Cell clock, size_t table_pulses,
                      size_t recorded_pulses) {
    Offset fit = offset_of_match(match, clock);
    const Cell cells[COUNT_OF(columns)] = {
        clock,
        fit.offset,
        fit.drift / PPM,
        fit.span.from,
        fit.span.to,
        (double)table_pulses,
        (double)recorded_pulses,
        (double)match->line.count,
        pulse_match_rms(match),
        match->residual_max,
    };
    Column *own = &offsets->columns[offsets->column_count - COUNT_OF(columns)];
    for (size_t c = 0; c < COUNT_OF(columns); c++) {
        own[c].cells[offsets->row_count - 1] = cells[c];
    }
}

static bool read_offsets(const Table *table, Offset *offsets, Error *err) {
    const double *numbers[READ_COLUMNS] = {0};
    size_t column = 0;
    if (!table_find(table, columns[OFFSET].name, &column, err)) {
        return false;
    }
    for (size_t c = 0; c < READ_COLUMNS; c++) {
        if (table_has(table, columns[c].name, &column)) {
            numbers[c] = table_numbers(table, column, err);
            if (!numbers[c]) {
                return false;
            }
        }
    }
    for (size_t row = 0; row < table->row_count; row++) {
        Cell cells[READ_COLUMNS];
        for (size_t c = 0; c < READ_COLUMNS; c++) {
            cells[c] = numbers[c] ? numbers[c][row] : columns[c].absent;
            if (isnan(cells[c])) {
                return FAIL(err, "row %zu has no %s", row + 1, columns[c].name);
            }
        }
        offsets[row] = offset_of_cells(cells);
    }
    return true;
}

static bool check_distinct(OffsetIndex *index, const Table *offsets, Error *err) {
    OWNED_BY(dictionary_free) Dictionary seen = {0};
    for (size_t row = 0; row < offsets->row_count; row++) {
        uint64_t key[] = {groups_of_row(&index->keys, offsets, row),
                          cell_key(index->offsets[row].clock)};
        size_t earlier = dictionary_add(&seen, key, sizeof key);
        if (earlier != row) {
            return FAIL(err, "rows %zu and %zu are for the same clock; tell them apart with --by",
                        earlier + 1, row + 1);
        }
    }
    return true;
}

bool offset_index_init(OffsetIndex *index, const Table *offsets, const Table *table,
                       const Names *by, Error *err) {
    index->offsets = NEW(Offset, offsets->row_count);
    if (!read_offsets(offsets, index->offsets, err) ||
        !groups_init(&index->keys, offsets, by, err) || !check_distinct(index, offsets, err)) {
        return FAIL_WITHIN(err, "the offsets");
    }
    index->partition = groups_partition(&index->keys, offsets);
    return groups_init(&index->groups, table, by, err);
}

static const Offset *find_by_clock(OffsetIndex *index, const size_t *rows, size_t count,
                                   Cell clock) {
    for (size_t tried = 0; tried < count; tried++) {
        size_t place = (index->latest + tried) % count;
        if (index->offsets[rows[place]].clock == clock) {
            index->latest = place;
            return &index->offsets[rows[place]];
        }
    }
    return NULL;
}

static const Offset *find_by_time(const OffsetIndex *index, const size_t *rows, size_t count,
                                  double time) {
    const Offset *found = NULL;
    for (size_t place = 0; place < count; place++) {
        const Offset *offset = &index->offsets[rows[place]];
        if (time >= offset->span.from && time <= offset->span.to) {
            if (found) {
                return NULL;
            }
            found = offset;
        }
    }
    return found;
}

const Offset *offset_index_find(OffsetIndex *index, const Table *table, size_t row, Cell clock,
                                double time) {
    size_t group = 0;
    if (!groups_find_row(&index->keys, &index->groups, table, row, &group)) {
        return NULL;
    }
    const size_t *starts = &index->partition.starts[group];
    const size_t *rows = &index->partition.rows[starts[0]];
    size_t count = starts[1] - starts[0];
    return cell_is_missing(clock) ? find_by_time(index, rows, count, time)
                                  : find_by_clock(index, rows, count, clock);
}

void offset_index_free(OffsetIndex *index) {
    groups_free(&index->keys);
    groups_free(&index->groups);
    partition_free(&index->partition);
    free(index->offsets);
    *index = (OffsetIndex){0};
}
