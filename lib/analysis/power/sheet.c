#include "analysis/power/sheet.h"

#include "base/memory.h"
#include "cli/report.h"

enum { BATCH_CELLS = 1 << 16 };

static const char *const status_texts[POWER_STATUS_COUNT] = {
    [POWER_OK] = "ok",
    [POWER_FLAT] = "flat",
    [POWER_BAD_SAMPLES] = "bad samples",
    [POWER_EDGE] = "edge",
    [POWER_GAP] = "gap",
    [POWER_OUTSIDE] = "outside recording",
    [POWER_LATE] = "too late",
    [POWER_NO_CLOCK] = "ambiguous clock",
    [POWER_NO_TIME] = "no time",
};

static size_t bands_in_row(const PowerSettings *settings) {
    return power_is_spectrum(settings) ? 1 : settings->band_count;
}

static bool add_column(const Stage *stage, Table *table, const char *name, const char *unit,
                       Error *err) {
    size_t column;
    return stage_add_column(stage, table, name, unit, &column, err);
}

/* `band` is NULL in a spectrum. */
static bool add_values(const Stage *stage, Table *table, const char *band, bool baseline,
                       Error *err) {
    const char *stem = band ? intern_format("%s_", band) : "";
    return add_column(stage, table, intern_format("%spower", stem), "", err) &&
           (!baseline || (add_column(stage, table, intern_format("%sbaseline", stem), "", err) &&
                          add_column(stage, table, band ? band : "ratio", "", err) &&
                          add_column(stage, table, intern_format("%sdb", stem), "dB", err)));
}

bool sheet_init(Sheet *sheet, const Stage *stage, const PowerSettings *settings, Table *table,
                Error *err) {
    bool spectrum = power_is_spectrum(settings);
    sheet->settings = settings;
    sheet->stream = power_has_own_table(settings) ? stage_prefixed(stage, "power") : stage->table;
    sheet->lead_count = table->column_count;
    if ((power_has_lags(settings) && !add_column(stage, table, "lag", "s", err)) ||
        (settings->per_channel && !add_column(stage, table, "channel", "", err)) ||
        (spectrum && !add_column(stage, table, "frequency", "Hz", err))) {
        return false;
    }
    sheet->first_value = table->column_count;
    for (size_t i = 0; i < bands_in_row(settings); i++) {
        const char *band = spectrum ? NULL : settings->band_names.items[i];
        if (!add_values(stage, table, band, settings->baseline, err)) {
            return false;
        }
    }
    if (!add_column(stage, table, "bandpower_status", "", err)) {
        return false;
    }
    if (table != &sheet->table) {
        table_add_columns_of(&sheet->table, table);
    }
    sheet->row = NEW(Cell, table->column_count);
    for (size_t i = 0; i < POWER_STATUS_COUNT; i++) {
        sheet->statuses[0][i] = cell_label(status_texts[i]);
        sheet->statuses[1][i] = cell_label(intern_format("baseline: %s", status_texts[i]));
    }
    return true;
}

bool sheet_open(Sheet *sheet, Stage *stage, const Gauge *gauge, Error *err) {
    sheet->gauge = gauge;
    Column *column = &sheet->table.columns[sheet->first_value];
    for (size_t i = 0; i < bands_in_row(sheet->settings); i++) {
        column++->unit = gauge->unit;
        if (sheet->settings->baseline) {
            column->unit = gauge->unit;
            column += 3;
        }
    }
    sheet->channels = NEW(Cell, gauge->plan.channel_count);
    for (size_t c = 0; c < gauge->plan.channel_count; c++) {
        sheet->channels[c] = cell_label(gauge->signal->channels[gauge->channels[c]].name);
    }
    return stage_put_rows(stage, sheet->stream, &sheet->table, err);
}

void sheet_free(Sheet *sheet) {
    table_free(&sheet->table);
    free(sheet->channels);
    free(sheet->row);
    *sheet = (Sheet){0};
}

static PowerStatus worst_status(const Reading *readings, size_t count) {
    PowerStatus worst = POWER_OK;
    for (size_t i = 0; i < count; i++) {
        worst = readings[i].status > worst ? readings[i].status : worst;
    }
    return worst;
}

static void write_values(Sheet *sheet, const Reading *readings, const Reading *baseline) {
    size_t count = bands_in_row(sheet->settings);
    Cell *cell = sheet->row + sheet->first_value;
    for (size_t i = 0; i < count; i++) {
        sheet->tallies[readings[i].status]++;
        *cell++ = readings[i].power;
        if (baseline) {
            bool defined = readings[i].status == POWER_OK && baseline[i].status == POWER_OK;
            double ratio = defined ? readings[i].power / baseline[i].power : CELL_MISSING;
            *cell++ = baseline[i].power;
            *cell++ = ratio;
            *cell++ = defined ? 10 * log10(ratio) : CELL_MISSING;
        }
    }
    PowerStatus status = worst_status(readings, count);
    PowerStatus of_baseline = baseline ? worst_status(baseline, count) : POWER_OK;
    *cell = of_baseline > status ? sheet->statuses[1][of_baseline] : sheet->statuses[0][status];
}

bool sheet_add(Sheet *sheet, Stage *stage, double lag, const Reading *readings,
               const Reading *baseline, Error *err) {
    const PowerSettings *settings = sheet->settings;
    size_t count = gauge_reading_count(sheet->gauge);
    for (size_t i = 0; i < count; i += bands_in_row(settings)) {
        Cell *key = sheet->row + sheet->lead_count;
        if (power_has_lags(settings)) {
            *key++ = lag;
        }
        if (settings->per_channel) {
            *key++ = sheet->channels[i / settings->band_count];
        }
        if (power_is_spectrum(settings)) {
            *key = settings->bands[i % settings->band_count].from;
        }
        write_values(sheet, readings + i, baseline ? baseline + i : NULL);
        table_add_row(&sheet->table, sheet->row);
        bool full = sheet->table.row_count * sheet->table.column_count >= BATCH_CELLS;
        if (full && !sheet_flush(sheet, stage, err)) {
            return false;
        }
    }
    return true;
}

bool sheet_flush(Sheet *sheet, Stage *stage, Error *err) {
    return sheet->table.row_count == 0 || stage_move_rows(stage, sheet->stream, &sheet->table, err);
}

void sheet_warn_if_blank(const Sheet *sheet) {
    PowerStatus commonest = POWER_OK;
    for (PowerStatus status = 0; status < POWER_STATUS_COUNT; status++) {
        commonest = sheet->tallies[status] > sheet->tallies[commonest] ? status : commonest;
    }
    if (sheet->tallies[POWER_OK] == 0 && commonest != POWER_OK) {
        WARN("no row has any power, mostly for the reason '%s'; see bandpower_status in man "
             "bandpower",
             status_texts[commonest]);
    }
}
