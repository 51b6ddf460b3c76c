#include "bandpower/event_locked.h"

#include "base/memory.h"
#include "cli/report.h"

#include <string.h>

static const struct {
    PowerStatus status;
    const char *text;
} warnings[] = {
    {POWER_OUTSIDE, "lie outside the recording; times must be in seconds on its clock"},
    {POWER_NO_CLOCK, "lie on none or several of the recording's clocks; give them a " CLOCK_COLUMN},
    {POWER_LATE, "came after their samples had gone; raise --history"},
    {POWER_BAD_SAMPLES, "meet samples that are NaN or infinite; --per-channel shows where"},
};

void locked_init(Locked *locked, const PowerSettings *settings) {
    WindowSeries main = {.window = settings->window, .count = power_lag_count(settings)};
    if (power_has_lags(settings)) {
        main.step = settings->every;
        main.window.to = main.window.from + main.step;
    }
    locked->settings = settings;
    locked->kind_count = settings->baseline ? WINDOW_KINDS : 1;
    locked->models[WINDOW_MAIN] = main;
    locked->models[WINDOW_BASELINE] =
        (WindowSeries){.window = settings->baseline_window, .count = 1};
}

static void pending_free(Pending *pending) {
    free(pending->readings[WINDOW_MAIN]);
    free(pending->readings[WINDOW_BASELINE]);
}

void locked_free(Locked *locked) {
    for (size_t row = locked->written; row < locked->rows.row_count; row++) {
        pending_free(&locked->pending[row]);
    }
    sampler_free(&locked->sampler);
    power_table_free(&locked->power_table);
    table_free(&locked->rows);
    free(locked->pending);
    free(locked->requests);
}

static WindowSeries series_of(const Locked *locked, const Request *request) {
    WindowSeries series = locked->models[request->kind];
    series.clock = request->clock;
    series.anchor = request->time;
    return series;
}

/* One that cannot be met is put on clock 0, so that it falls due at once. */
static Request make_request(const Locked *locked, size_t row, WindowKind kind) {
    const Column *columns = locked->rows.columns;
    double clock = locked->has_clocks ? columns[locked->clock_column].cells[row] : 1;
    Request request = {.time = columns[locked->time_columns[kind]].cells[row],
                       .row = locked->rows.rows_before + row,
                       .kind = kind};
    if (!isfinite(request.time)) {
        request.failure = POWER_NO_TIME;
    } else if (!(clock >= 1 && clock <= INT32_MAX && clock == floor(clock))) {
        request.failure = POWER_NO_CLOCK;
    } else {
        request.clock = (int64_t)clock;
        WindowSeries series = series_of(locked, &request);
        request.due = sampler_due(&locked->sampler, &series);
    }
    return request;
}

static int compare_latest_first(const void *left, const void *right) {
    const Request *a = left;
    const Request *b = right;
    if (a->clock != b->clock) {
        return a->clock < b->clock ? 1 : -1;
    }
    return (a->due < b->due) - (a->due > b->due);
}

static void request_new_rows(Locked *locked) {
    size_t count = (locked->rows.row_count - locked->requested) * locked->kind_count;
    if (count == 0) {
        return;
    }
    RESERVE(locked->requests, locked->request_capacity, locked->request_count + count);
    for (; locked->requested < locked->rows.row_count; locked->requested++) {
        for (WindowKind kind = 0; kind < locked->kind_count; kind++) {
            locked->requests[locked->request_count++] =
                make_request(locked, locked->requested, kind);
        }
    }
    qsort(locked->requests, locked->request_count, sizeof(Request), compare_latest_first);
}

static size_t reading_count(const Locked *locked, WindowKind kind) {
    return locked->models[kind].count * sampler_reading_count(&locked->sampler);
}

static void meet_request(Locked *locked, const Request *request) {
    size_t count = reading_count(locked, request->kind);
    Reading *readings = NEW(Reading, count);
    locked->pending[request->row - locked->rows.rows_before].readings[request->kind] = readings;
    if (request->failure != POWER_OK) {
        readings_fail(readings, count, request->failure);
    } else {
        WindowSeries series = series_of(locked, request);
        sampler_measure(&locked->sampler, &series, readings);
    }
}

/* A late row is an error unless the stream is live, since another run could have its value. */
static bool count_failures(Locked *locked, const Stage *stage, const Pending *pending, Error *err) {
    bool seen[POWER_STATUS_COUNT] = {false};
    for (WindowKind kind = 0; kind < locked->kind_count; kind++) {
        for (size_t i = 0; i < reading_count(locked, kind); i++) {
            seen[pending->readings[kind][i].status] = true;
        }
    }
    for (size_t status = 0; status < POWER_STATUS_COUNT; status++) {
        locked->failures[status] += seen[status];
    }
    return !seen[POWER_LATE] || stage->opening.live ||
           FAIL(err, "row %zu of '%s' came more than %g s after its samples; raise --history",
                pending->number, stage->table, locked->settings->history);
}

static bool write_row(Locked *locked, Stage *stage, size_t row, Error *err) {
    const Pending *pending = &locked->pending[row];
    const WindowSeries *main = &locked->models[WINDOW_MAIN];
    PowerTable *power_table = &locked->power_table;
    for (size_t column = 0; column < power_table->lead_count; column++) {
        power_table->row[column] = locked->rows.columns[column].cells[row];
    }
    bool ok = count_failures(locked, stage, pending, err);
    for (size_t i = 0; ok && i < main->count; i++) {
        double lag = power_decimal(main->window.from + series_time(main, i));
        ok = power_table_add(power_table, stage, lag,
                             pending->readings[WINDOW_MAIN] +
                                 i * sampler_reading_count(&locked->sampler),
                             pending->readings[WINDOW_BASELINE], err);
    }
    return ok;
}

static bool is_complete(const Locked *locked, const Pending *pending) {
    return pending->readings[WINDOW_MAIN] && pending->readings[locked->kind_count - 1];
}

static bool write_complete_rows(Locked *locked, Stage *stage, Error *err) {
    Table *rows = &locked->rows;
    while (locked->written < rows->row_count &&
           is_complete(locked, &locked->pending[locked->written])) {
        if (!write_row(locked, stage, locked->written, err)) {
            return false;
        }
        pending_free(&locked->pending[locked->written++]);
    }
    /* Moving the rest up only when half have gone keeps the cost in proportion to the rows. */
    if (2 * locked->written >= rows->row_count) {
        table_drop_rows(rows, locked->written);
        memmove(locked->pending, locked->pending + locked->written,
                rows->row_count * sizeof(Pending));
        locked->requested -= locked->written;
        locked->written = 0;
    }
    return true;
}

/* Meets the requests that have fallen due, which at the end is all of them. */
static bool settle(Locked *locked, Stage *stage, bool at_end, Error *err) {
    request_new_rows(locked);
    while (locked->request_count > 0) {
        const Request *request = &locked->requests[locked->request_count - 1];
        if (!at_end && !sampler_has_reached(&locked->sampler, request->clock, request->due)) {
            break;
        }
        meet_request(locked, request);
        locked->request_count--;
        if (!write_complete_rows(locked, stage, err)) {
            return false;
        }
    }
    return true;
}

static bool flush(Locked *locked, Stage *stage, Error *err) {
    PowerTable *power_table = &locked->power_table;
    if (!power_table->sampler) {
        return true;
    }
    bool marks = locked->has_mark && locked->rows.row_count == 0;
    locked->has_mark &= !marks;
    Frame mark = {FRAME_MARK, power_table->stream, .table = &power_table->table,
                  .mark = locked->mark};
    return power_table_flush(power_table, stage, err) && (!marks || stage_put(stage, &mark, err));
}

static bool open_when_ready(Locked *locked, Stage *stage, Error *err) {
    return !locked->sampler.signal || !locked->power_table.settings ||
           power_table_open(&locked->power_table, stage, &locked->sampler, err);
}

bool locked_start_signal(Locked *locked, Stage *stage, const Signal *signal, Error *err) {
    return sampler_init(&locked->sampler, locked->settings, signal, locked->models,
                        locked->kind_count, err) &&
           open_when_ready(locked, stage, err);
}

bool locked_start_table(Locked *locked, Stage *stage, Table *table, Error *err) {
    const PowerSettings *settings = locked->settings;
    if (!table_find(table, settings->at, &locked->time_columns[WINDOW_MAIN], err)) {
        return FAIL_WITHIN(err, "--at");
    }
    if (settings->baseline &&
        !table_find(table, settings->baseline, &locked->time_columns[WINDOW_BASELINE], err)) {
        return FAIL_WITHIN(err, "--baseline");
    }
    locked->has_clocks = table_has(table, CLOCK_COLUMN, &locked->clock_column);
    Table *results = table;
    if (power_has_own_table(settings)) {
        results = &locked->power_table.table;
        table_add_columns_of(results, table);
    }
    if (!power_table_init(&locked->power_table, stage, settings, results, err)) {
        return false;
    }
    table_add_columns_of(&locked->rows, table);
    return open_when_ready(locked, stage, err);
}

bool locked_take_block(Locked *locked, Stage *stage, Block block, Error *err) {
    double history = locked->table_ended ? 0 : locked->settings->history;
    while (block.count > 0) {
        if (!sampler_record(&locked->sampler, &block, history, err) ||
            !settle(locked, stage, false, err)) {
            return false;
        }
        if (locked->table_ended) {
            Request never = {.clock = INT64_MAX};
            Request next =
                locked->request_count > 0 ? locked->requests[locked->request_count - 1] : never;
            sampler_skip(&locked->sampler, &block, next.clock, next.due);
        }
    }
    return flush(locked, stage, err);
}

bool locked_take_rows(Locked *locked, Stage *stage, const Table *table, Error *err) {
    for (WindowKind kind = 0; kind < locked->kind_count; kind++) {
        if (!table_numbers(table, locked->time_columns[kind], err)) {
            return false;
        }
    }
    size_t first = locked->rows.row_count;
    table_append(&locked->rows, table, 0, table->row_count);
    RESERVE(locked->pending, locked->pending_capacity, locked->rows.row_count);
    for (size_t row = 0; row < table->row_count; row++) {
        locked->pending[first + row] = (Pending){.number = table_row_number(table, row)};
    }
    return !locked->sampler.estimator ||
           (settle(locked, stage, false, err) && flush(locked, stage, err));
}

bool locked_take_mark(Locked *locked, Stage *stage, Mark mark, Error *err) {
    locked->mark = mark;
    locked->has_mark = true;
    return flush(locked, stage, err);
}

/* The log of a noisy power is too low on average, and the more so the shorter its window. */
static void warn_of_unequal_windows(const Locked *locked) {
    Interval main = locked->models[WINDOW_MAIN].window;
    Interval baseline = locked->models[WINDOW_BASELINE].window;
    double lengths[] = {main.to - main.from, baseline.to - baseline.from};
    if (locked->settings->baseline && fabs(lengths[0] / lengths[1] - 1) > 0.01) {
        WARN("windows of %g s against a baseline of %g s bias the mean in dB; give them one length",
             lengths[0], lengths[1]);
    }
}

bool locked_drain(Locked *locked, Stage *stage, Error *err) {
    if (!settle(locked, stage, true, err) || !flush(locked, stage, err)) {
        return false;
    }
    bool explained = false;
    for (size_t i = 0; i < COUNT_OF(warnings); i++) {
        size_t count = locked->failures[warnings[i].status];
        if (count > 0) {
            WARN("%zu of %zu rows %s", count, locked->rows.rows_before, warnings[i].text);
            explained |= count == locked->rows.rows_before;
        }
    }
    if (!explained) {
        power_table_warn_if_blank(&locked->power_table);
    }
    warn_of_unequal_windows(locked);
    return true;
}
