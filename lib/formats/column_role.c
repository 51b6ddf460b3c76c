#include "formats/column_role.h"

#include "table/event_time.h"

#include <ctype.h>
#include <strings.h>

/* Markers are known by the letters that their names start with, as in Marker0. */
static Role role_by_name(const char *name) {
    static const char *const counters[] = {"sample",        "samples",      "index",
                                           "column_1",      "framecounter", "frame counter",
                                           "frame_counter", CLOCK_COLUMN,   NULL};
    static const char *const markers[] = {"marker",     "markers", "trigger",  "triggers",
                                          "event",      "events",  "stim",     "status",
                                          "annotation", "label",   "stimulus", NULL};
    const TimeKind time = time_kind(name);
    if (time == TIME_OF_COMPUTER) {
        return ROLE_STAMP;
    }
    if (time == TIME_OF_ROW || time == TIME_OF_SAMPLE) {
        return ROLE_TIME;
    }
    if (name_among(name, counters)) {
        return ROLE_COUNTER;
    }
    size_t letters = 0;
    while (isalpha((unsigned char)name[letters])) {
        letters++;
    }
    return name_among(intern_bytes(name, letters), markers) ? ROLE_MARKER : ROLE_CHANNEL;
}

size_t steps_near(const double *values, size_t steps, double step, double reach) {
    size_t count = 0;
    for (size_t i = 0; i < steps; i++) {
        count += fabs(values[i + 1] - values[i] - step) < reach;
    }
    return count;
}

/* At the slowest rates, a count would pass for a time. */
bool rises_at_rate(const double *values, double rate) {
    return rate > 2 &&
           steps_near(values, TELLING_ROWS - 1, 1 / rate, 0.3 / rate) == TELLING_ROWS - 1;
}

/* One that rises, with a name such as "Elapsed Time"; or the first, if it rises a period a row. */
static bool looks_like_time(const Table *table, size_t index, double rate) {
    const Column *column = &table->columns[index];
    const size_t rows = size_min(table->row_count, TELLING_ROWS);
    bool rises = rows > 1;
    for (size_t row = 1; row < rows; row++) {
        rises &= column->cells[row] > column->cells[row - 1];
    }
    if (strcasestr(column->name, "time") != NULL || strcasestr(column->name, "elapsed") != NULL) {
        return rises;
    }
    return index == 0 && table->column_count > 1 && rows == TELLING_ROWS &&
           rises_at_rate(column->cells, rate);
}

static bool starts_with_text(const Table *table, size_t column) {
    bool text = false;
    for (size_t row = 0; row < size_min(table->row_count, TELLING_ROWS); row++) {
        if (cell_is_number(table->columns[column].cells[row])) {
            return false;
        }
        text |= cell_is_label(table->columns[column].cells[row]);
    }
    return text;
}

Role column_role(const Table *table, size_t column, const ReadOptions *options) {
    const char *name = table->columns[column].name;
    for (size_t i = 0; i < options->channels.count; i++) {
        if (strcasecmp(name, options->channels.items[i]) == 0) {
            return ROLE_CHANNEL;
        }
    }
    const Role role = role_by_name(name);
    if (role != ROLE_CHANNEL) {
        return role;
    }
    if (looks_like_time(table, column, options->rate)) {
        return ROLE_TIME;
    }
    return options->channels.count == 0 && starts_with_text(table, column) ? ROLE_TEXT : role;
}
