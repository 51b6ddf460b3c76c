#include "correlate/running.h"

#include "base/memory.h"

/* Ranks and shifts cost as much as there are rows. So that a report costs no more late in a session
 * than early, the results stand until the rows have grown by one part in this many. */
enum { ROWS_A_REPORT = 1000 };

/* By default: a thousand reports for the first thousand rows, then 90 for each tenfold growth. */
static bool report_is_due(size_t rows, size_t every) {
    if (every || rows <= ROWS_A_REPORT) {
        return !every || rows % every == 0;
    }
    size_t spacing = 100;
    while (spacing * 100 < rows) {
        spacing *= 10;
    }
    return rows % spacing == 0;
}

/* A map is always worked out afresh, so that its clusters need not be kept. */
static bool report(RunningReports *running, size_t group, bool afresh, Error *err) {
    Analysis *analysis = running->analysis;
    Table *result = &analysis->result;
    LatestReport *latest = &running->latest[group];
    size_t rows = analysis->collection.records[group].count;
    if (!afresh && latest->rows.row_count > 0 && rows - latest->computed < rows / ROWS_A_REPORT) {
        table_append(result, &latest->rows, 0, latest->rows.row_count);
        for (size_t row = 0; row < result->row_count; row++) {
            analysis_column(analysis, "rows")->cells[row] = (double)rows;
        }
        return analysis_report(analysis, running->stage, err);
    }
    if (!analysis_add_group(analysis, running->stage, group, err)) {
        return false;
    }
    latest->computed = rows;
    if (rows >= ROWS_A_REPORT && result->axis_count == 0) {
        if (latest->rows.column_count == 0) {
            table_add_columns_of(&latest->rows, result);
        }
        table_drop_rows(&latest->rows, latest->rows.row_count);
        table_append(&latest->rows, result, 0, result->row_count);
    }
    return analysis_report(analysis, running->stage, err);
}

bool running_step(RunningReports *running, size_t group, Error *err) {
    if (group == running->count) {
        RESERVE(running->latest, running->capacity, ++running->count);
        running->latest[group] = (LatestReport){0};
    }
    size_t rows = running->analysis->collection.records[group].count;
    return !report_is_due(rows, running->every) ||
           report(running, group, report_is_due(rows, 0), err);
}

bool running_finish(RunningReports *running, Error *err) {
    for (size_t group = 0; group < running->count; group++) {
        size_t rows = running->analysis->collection.records[group].count;
        if ((running->latest[group].computed < rows && !report(running, group, true, err)) ||
            !stage_progress(running->stage, group + 1, running->count, err)) {
            return false;
        }
    }
    return analysis_report(running->analysis, running->stage, err);
}

void running_free(RunningReports *running) {
    for (size_t group = 0; group < running->count; group++) {
        table_free(&running->latest[group].rows);
    }
    free(running->latest);
}
