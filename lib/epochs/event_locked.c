#include "epochs/event_locked.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "cli/report.h"

/* In a live stream, a row that holds others back is not awaited for more seconds than this. */
static const double LONGEST_WAIT = 300;

void locked_init(Locked *locked, Cutter *cutter) {
    const EpochSettings *settings = cutter->settings;
    WindowSeries main = {.window = settings->window, .count = epoch_lag_count(settings)};
    if (epoch_has_lags(settings)) {
        double overlap = settings->width > 0 ? (settings->width - settings->every) / 2 : 0;
        main.step = settings->every;
        main.window =
            (Interval){main.window.from - overlap, main.window.from + main.step + overlap};
    }
    locked->cutter = cutter;
    locked->kind_count = settings->baseline ? WINDOW_KINDS : 1;
    locked->models[WINDOW_MAIN] = main;
    locked->models[WINDOW_BASELINE] =
        (WindowSeries){.window = settings->baseline_window, .count = 1};
}

static void pending_free(Pending *pending) {
    for (WindowKind kind = 0; kind < WINDOW_KINDS; kind++) {
        free(pending->readings[kind]);
        pending->readings[kind] = NULL;
    }
}

void locked_free(Locked *locked) {
    for (size_t row = locked->written; row < locked->rows.row_count; row++) {
        pending_free(&locked->pending[row]);
    }
    table_free(&locked->rows);
    spill_free(&locked->spill);
    free(locked->pending);
    free(locked->requests);
}

static double time_of(const Locked *locked, size_t row, WindowKind kind) {
    return locked->rows.columns[locked->time_columns[kind]].cells[row];
}

/* One that cannot be met is put on clock 0, so that it falls due at once. */
static Request make_request(const Locked *locked, size_t row, WindowKind kind) {
    const Sampler *sampler = &locked->cutter->sampler;
    const WindowSeries *model = &locked->models[kind];
    double clock = locked->has_clocks ? locked->rows.columns[locked->clock_column].cells[row] : 1;
    Request request = {.row = locked->rows.rows_before + row, .kind = kind};
    if (!isfinite(time_of(locked, row, kind))) {
        request.failure = EPOCH_NO_TIME;
    } else if (!(clock >= 1 && clock <= INT32_MAX && clock == floor(clock))) {
        request.failure = EPOCH_NO_CLOCK;
    } else {
        request.clock = (int64_t)clock;
        request.due = time_of(locked, row, kind) +
                      (sampler->signal ? sampler_delay(sampler, model)
                                       : series_time(model, model->count - 1) + model->window.to);
    }
    return request;
}

static int compare_latest_first(const void *left, const void *right) {
    const Request *a = left;
    const Request *b = right;
    if (a->clock != b->clock) {
        return a->clock < b->clock ? 1 : -1;
    }
    if (a->due != b->due) {
        return a->due < b->due ? 1 : -1;
    }
    return (a->row < b->row) - (a->row > b->row);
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

/* A late row is an error unless the stream is live, since another run could have its value. */
static bool count_failures(Locked *locked, size_t row, Error *err) {
    const Stage *stage = locked->cutter->results.stage;
    const EpochSettings *settings = locked->cutter->settings;
    const Pending *pending = &locked->pending[row];
    StatusSet seen = 0;
    for (WindowKind kind = 0; kind < locked->kind_count; kind++) {
        seen |= pending->readings[kind]->seen;
    }
    for (EpochStatus status = 0; status < EPOCH_STATUS_COUNT; status++) {
        locked->failures[status] += seen >> status & 1;
    }
    return !(seen >> EPOCH_LATE & 1) || stage->opening.live ||
           FAIL(err,
                "row %zu of '%s' came more than %g s after its samples; check that its %s of %g is "
                "in seconds on the recording's clock, or raise --history",
                pending->number, stage->table, settings->history, settings->at,
                time_of(locked, row, WINDOW_MAIN));
}

/* Rows that are out of order in time could otherwise fill the memory. */
static bool hold_back(Locked *locked, Pending *pending, Error *err) {
    for (WindowKind kind = 0; kind < locked->kind_count; kind++) {
        const Readings *readings = pending->readings[kind];
        pending->offsets[kind] = locked->spill.size;
        if (!spill_add(&locked->spill, readings, readings_size(readings), err)) {
            return false;
        }
    }
    pending_free(pending);
    locked->held_back++;
    return true;
}

static bool copy_from_spill(const Spill *spill, uint64_t offset, void *to, size_t size,
                            Error *err) {
    const void *bytes = spill_read(spill, offset, size, to, err);
    return bytes && memmove(to, bytes, size);
}

static bool fetch_back(Locked *locked, Pending *pending, Error *err) {
    for (WindowKind kind = 0; kind < locked->kind_count; kind++) {
        Readings heading;
        uint64_t offset = pending->offsets[kind];
        if (!copy_from_spill(&locked->spill, offset, &heading, sizeof heading, err)) {
            return false;
        }
        pending->readings[kind] = readings_new(heading.value_count, heading.status_count);
        if (!copy_from_spill(&locked->spill, offset, pending->readings[kind],
                             readings_size(&heading), err)) {
            return false;
        }
    }
    if (--locked->held_back == 0) {
        spill_free(&locked->spill);
    }
    return true;
}

static bool write_complete_rows(Locked *locked, Error *err) {
    Table *rows = &locked->rows;
    for (; locked->written < rows->row_count && locked->pending[locked->written].unread == 0;
         locked->written++) {
        Pending *pending = &locked->pending[locked->written];
        if (!pending->readings[WINDOW_MAIN] && !fetch_back(locked, pending, err)) {
            return false;
        }
        EpochRow trial = {rows,
                          locked->written,
                          {pending->readings[WINDOW_MAIN], pending->readings[WINDOW_BASELINE]}};
        if (!count_failures(locked, locked->written, err) ||
            !cutter_write(locked->cutter, &trial, err)) {
            return false;
        }
        pending_free(pending);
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

static bool meet_request(Locked *locked, Request request, Error *err) {
    size_t row = request.row - locked->rows.rows_before;
    EpochWindows epoch = {request.kind, locked->models[request.kind], request.failure, NAN};
    epoch.series.clock = request.clock;
    epoch.series.anchor = time_of(locked, row, request.kind);
    if (locked->kind_count > WINDOW_BASELINE) {
        epoch.baseline_lead = time_of(locked, row, WINDOW_MAIN) -
                              time_of(locked, row, WINDOW_BASELINE) -
                              locked->models[WINDOW_BASELINE].window.to;
    }
    Pending *pending = &locked->pending[row];
    pending->readings[request.kind] = cutter_read(locked->cutter, &epoch);
    if (--pending->unread > 0) {
        return true;
    }
    return row == locked->written ? write_complete_rows(locked, err)
                                  : hold_back(locked, pending, err);
}

static bool is_due(Mark reached, const Request *request, double wait) {
    return request->clock < reached.clock ||
           (request->clock == reached.clock && request->due <= reached.time + wait);
}

/* The request of the first row that is too far off to hold the others back for, if there is one. */
static Request *find_hopeless(Locked *locked) {
    Mark reached = locked->cutter->measure->reached;
    bool urgent = locked->held_back > 0 && locked->cutter->results.stage->opening.live;
    for (Request *request = locked->requests;
         urgent && request < locked->requests + locked->request_count &&
         !is_due(reached, request, LONGEST_WAIT);
         request++) {
        if (request->row == locked->rows.rows_before + locked->written) {
            return request;
        }
    }
    return NULL;
}

/* Meets the requests that have fallen due, which at the end is all of them. */
static bool settle(Locked *locked, bool at_end, Error *err) {
    request_new_rows(locked);
    while (locked->request_count > 0) {
        Request *last = &locked->requests[locked->request_count - 1];
        Request request = *last;
        if (!at_end && !is_due(locked->cutter->measure->reached, last, 0)) {
            Request *hopeless = find_hopeless(locked);
            if (!hopeless) {
                break;
            }
            request = *hopeless;
            request.failure = EPOCH_OUTSIDE;
            memmove(hopeless, hopeless + 1, (size_t)(last - hopeless) * sizeof *last);
        }
        locked->request_count--;
        if (!meet_request(locked, request, err)) {
            return false;
        }
    }
    return true;
}

static bool flush(Locked *locked, Error *err) {
    ResultTable *results = &locked->cutter->results;
    if (!results->declared || locked->cutter->measure->pools_trials) {
        return true;
    }
    bool marks = locked->has_mark && locked->rows.row_count == 0;
    locked->has_mark &= !marks;
    Frame mark = {FRAME_MARK, results->stream, .table = &results->table, .mark = locked->mark};
    return result_table_flush(results, err) && (!marks || stage_put(results->stage, &mark, err));
}

bool locked_start_table(Locked *locked, const Table *table, Error *err) {
    const EpochSettings *settings = locked->cutter->settings;
    if (!table_find(table, settings->at, &locked->time_columns[WINDOW_MAIN], err)) {
        return FAIL_WITHIN(err, "--at");
    }
    if (settings->baseline &&
        !table_find(table, settings->baseline, &locked->time_columns[WINDOW_BASELINE], err)) {
        return FAIL_WITHIN(err, "--baseline");
    }
    locked->has_clocks = table_has(table, CLOCK_COLUMN, &locked->clock_column);
    table_add_columns_of(&locked->rows, table);
    return true;
}

bool locked_catch_up(Locked *locked, Error *err) {
    return locked->cutter->measure->reached.clock == 0 ||
           (settle(locked, false, err) && flush(locked, err));
}

bool locked_take_block(Locked *locked, Block block, Error *err) {
    Sampler *sampler = &locked->cutter->sampler;
    double history = locked->table_ended ? 0 : locked->cutter->settings->history;
    locked->signal_end = fmax(locked->signal_end, block_time(&block, sampler->signal, block.count));
    while (block.count > 0) {
        if (!sampler_record(sampler, &block, history, err)) {
            return false;
        }
        locked->cutter->measure->reached = (Mark){block.clock, sampler_time(sampler)};
        if (!settle(locked, false, err)) {
            return false;
        }
        if (locked->table_ended) {
            Request never = {.clock = INT64_MAX};
            Request next =
                locked->request_count > 0 ? locked->requests[locked->request_count - 1] : never;
            sampler_skip(sampler, &block, next.clock, next.due);
        }
    }
    return flush(locked, err);
}

bool locked_take_rows(Locked *locked, const Table *table, Error *err) {
    for (WindowKind kind = 0; kind < locked->kind_count; kind++) {
        if (!table_numbers(table, locked->time_columns[kind], err)) {
            return false;
        }
    }
    size_t first = locked->rows.row_count;
    table_extend(&locked->rows, table->row_count, locked->rows.column_count);
    for (size_t c = 0; table->row_count > 0 && c < locked->rows.column_count; c++) {
        memcpy(locked->rows.columns[c].cells + first, table->columns[c].cells,
               table->row_count * sizeof(Cell));
    }
    RESERVE(locked->pending, locked->pending_capacity, locked->rows.row_count);
    for (size_t row = 0; row < table->row_count; row++) {
        locked->pending[first + row] = (Pending){table_row_number(table, row), locked->kind_count};
        locked->latest_event =
            fmax(locked->latest_event, time_of(locked, first + row, WINDOW_MAIN));
    }
    return locked_catch_up(locked, err);
}

bool locked_take_mark(Locked *locked, Mark mark, Error *err) {
    locked->mark = mark;
    locked->has_mark = true;
    return flush(locked, err);
}

bool locked_drain(Locked *locked, Error *err) {
    return settle(locked, true, err) && flush(locked, err);
}

/* Minutes, or times from each trial's start, put all the rows close together near zero. */
static void warn_if_crowded(const Locked *locked) {
    static const double LEAST_ROWS = 10;
    static const double LEAST_SHARE = 0.05; /* of the recording */
    static const double LEAST_SPACING = 2;  /* seconds */
    double rows = (double)locked->rows.rows_before;
    if (rows >= LEAST_ROWS && locked->failures[EPOCH_OK] > 0 &&
        locked->latest_event < fmin(LEAST_SHARE * locked->signal_end, LEAST_SPACING * rows)) {
        WARN("%s never passes %.3g, but the recording goes on to %.0f s; times must be in seconds "
             "on its clock",
             locked->cutter->settings->at, locked->latest_event, locked->signal_end);
    }
}

bool locked_warn(const Locked *locked) {
    static const char *const warnings[EPOCH_STATUS_COUNT] = {
        [EPOCH_OUTSIDE] = "lie outside the recording; times must be in seconds on its clock",
        [EPOCH_NO_CLOCK] = "lie on none or several of the recording's clocks; give them a clock_id",
        [EPOCH_LATE] = "came after their samples had gone; raise --history",
        [EPOCH_BAD_SAMPLES] = "meet samples that are NaN or infinite",
        [EPOCH_NEAR_EVENT] =
            "have a baseline too near the event for the slowest bands; start it earlier",
        [EPOCH_UNSETTLED] =
            "were lost while a filter settled; raise bandpass --low, or lower its --order",
    };
    bool explained = false;
    for (EpochStatus status = 0; status < EPOCH_STATUS_COUNT; status++) {
        size_t count = locked->failures[status];
        /* Any filter costs the first trial or two. */
        size_t usual = status == EPOCH_UNSETTLED ? size_max(2, locked->rows.rows_before / 10) : 0;
        if (warnings[status] && count > usual) {
            WARN("%zu of %zu rows %s", count, locked->rows.rows_before, warnings[status]);
            explained |= count == locked->rows.rows_before;
        }
    }
    warn_if_crowded(locked);
    return explained;
}
