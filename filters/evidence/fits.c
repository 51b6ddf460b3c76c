#include "evidence/fits.h"

#include "base/memory.h"
#include "table/patterns.h"
#include "table/results.h"

static const char *const fit_columns[FIT_COLUMN_COUNT] = {"model", "n", "log_evidence"};

static bool is_wanted(const FitTables *fits, const Frame *frame) {
    if (fits->wanted.count > 0) {
        return names_find(&fits->wanted, frame->stream, NULL);
    }
    return table_has_exactly(frame->table, "log_evidence", NULL) &&
           table_has_exactly(frame->table, "nll", NULL);
}

bool fit_tables_take(FitTables *fits, const Stage *stage, const Frame *frame, Error *err) {
    if (frame->kind == FRAME_TABLE && is_wanted(fits, frame)) {
        RESERVE(fits->tables, fits->capacity, fits->count + 1);
        fits->tables[fits->count++] = (SideTable){.name = frame->stream};
    }
    for (size_t i = 0; i < fits->count; i++) {
        if (side_table_owns(&fits->tables[i], frame)) {
            return side_table_take(&fits->tables[i], stage, frame, err);
        }
    }
    return true;
}

static bool check_found(const FitTables *fits, const Stage *stage, Error *err) {
    for (size_t w = 0; w < fits->wanted.count; w++) {
        SideTable found = {.name = fits->wanted.items[w]};
        for (size_t i = 0; i < fits->count; i++) {
            found.ended |= fits->tables[i].name == found.name;
        }
        if (!side_table_require(&found, stage, "--fits", err)) {
            return false;
        }
    }
    return fits->count > 0 ||
           FAIL(err, "the input has no table of fits, but has %s; run qlearn for each model first",
                inlet_stream_names(stage->inlet));
}

/* qlearn puts its --by columns before `stage` and `n`. */
static void assume_unit(FitTables *fits) {
    const Table *table = &fits->tables[0].table;
    size_t end = 0;
    size_t unused;
    table_has_exactly(table, "n", &end);
    for (size_t c = 0; c < end; c++) {
        const char *name = table->columns[c].name;
        if (!name_among(name, (const char *[]){"stage", "model", "log_evidence", NULL}) &&
            !names_find_loosely(&fits->by, name, &unused)) {
            names_add(&fits->unit, name);
        }
    }
}

static bool declare(const FitTables *fits, Table *gathered, Error *err) {
    OWNED_BY(names_free) Names names = {0};
    names_add_all(&names, &fits->by);
    names_add_all(&names, &fits->unit);
    for (size_t c = 0; c < FIT_COLUMN_COUNT; c++) {
        names_add(&names, fit_columns[c]);
    }
    for (size_t c = 0; c < names.count; c++) {
        if (!results_add_column(gathered, names.items[c], "", err)) {
            return false;
        }
    }
    return true;
}

static bool append(Table *gathered, const Table *table, Error *err) {
    size_t first = table_add_rows(gathered, table->row_count);
    for (size_t c = 0, source; c < gathered->column_count; c++) {
        bool numeric = gathered->column_count - c < FIT_COLUMN_COUNT;
        if (!table_find(table, gathered->columns[c].name, &source, err) ||
            (numeric && table->row_count > 0 && !table_numbers(table, source, err))) {
            return false;
        }
        for (size_t row = 0; row < table->row_count; row++) {
            gathered->columns[c].cells[first + row] = table->columns[source].cells[row];
        }
    }
    return true;
}

/* Fits that differ only in an option such as --q0 have one name, so their tables' are added. */
static void tell_namesakes_apart(const FitTables *fits, Table *gathered) {
    Cell *models = gathered->columns[gathered->column_count - FIT_COLUMN_COUNT].cells;
    OWNED Cell *firsts = NEW(Cell, fits->count);
    for (size_t i = 0, row = 0; i < fits->count; row += fits->tables[i++].table.row_count) {
        firsts[i] = fits->tables[i].table.row_count > 0 ? models[row] : CELL_MISSING;
    }
    for (size_t i = 0, row = 0; i < fits->count; row += fits->tables[i++].table.row_count) {
        size_t namesakes = 0;
        for (size_t j = 0; j < fits->count; j++) {
            namesakes += cell_equal(firsts[i], firsts[j]);
        }
        for (size_t r = row; namesakes > 1 && r < row + fits->tables[i].table.row_count; r++) {
            models[r] =
                cell_label(intern_format("%s (%s)", cell_name(models[r]), fits->tables[i].name));
        }
    }
}

bool fit_tables_gather(FitTables *fits, const Stage *stage, Table *gathered, Error *err) {
    if (!check_found(fits, stage, err)) {
        return false;
    }
    patterns_expand(&fits->by, &fits->tables[0].table);
    patterns_expand(&fits->unit, &fits->tables[0].table);
    if (fits->unit.count == 0) {
        assume_unit(fits);
    }
    if (!declare(fits, gathered, err)) {
        return false;
    }
    for (size_t i = 0; i < fits->count; i++) {
        if (!append(gathered, &fits->tables[i].table, err)) {
            return FAIL_WITHIN(err, "table %s", fits->tables[i].name);
        }
    }
    tell_namesakes_apart(fits, gathered);
    return true;
}

void fit_tables_free(FitTables *fits) {
    for (size_t i = 0; i < fits->count; i++) {
        table_free(&fits->tables[i].table);
    }
    free(fits->tables);
    names_free(&fits->unit);
}
