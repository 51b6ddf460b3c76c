#include "bandpower/power_table.h"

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

bool power_table_init(PowerTable *power_table, const Stage *stage, const PowerSettings *settings,
                      Table *table, Error *err) {
    bool spectrum = power_is_spectrum(settings);
    power_table->settings = settings;
    power_table->stream =
        power_has_own_table(settings) ? stage_prefixed(stage, "power") : stage->table;
    power_table->lead_count = table->column_count;
    if ((power_has_lags(settings) && !add_column(stage, table, "lag", "s", err)) ||
        (settings->per_channel && !add_column(stage, table, "channel", "", err)) ||
        (spectrum && !add_column(stage, table, "frequency", "Hz", err))) {
        return false;
    }
    power_table->first_value = table->column_count;
    for (size_t i = 0; i < bands_in_row(settings); i++) {
        const char *band = spectrum ? NULL : settings->band_names.items[i];
        if (!add_values(stage, table, band, settings->baseline, err)) {
            return false;
        }
    }
    if (!add_column(stage, table, "bandpower_status", "", err)) {
        return false;
    }
    if (table != &power_table->table) {
        table_add_columns_of(&power_table->table, table);
    }
    power_table->row = NEW(Cell, table->column_count);
    for (size_t i = 0; i < POWER_STATUS_COUNT; i++) {
        power_table->statuses[0][i] = cell_label(status_texts[i]);
        power_table->statuses[1][i] = cell_label(intern_format("baseline: %s", status_texts[i]));
    }
    return true;
}

bool power_table_open(PowerTable *power_table, Stage *stage, const EpochSampler *sampler,
                      Error *err) {
    power_table->sampler = sampler;
    Column *column = &power_table->table.columns[power_table->first_value];
    for (size_t i = 0; i < bands_in_row(power_table->settings); i++) {
        column++->unit = sampler->unit;
        if (power_table->settings->baseline) {
            column->unit = sampler->unit;
            column += 3;
        }
    }
    power_table->channels = NEW(Cell, sampler->plan.channel_count);
    for (size_t c = 0; c < sampler->plan.channel_count; c++) {
        power_table->channels[c] = cell_label(sampler->signal->channels[sampler->channels[c]].name);
    }
    return stage_put_rows(stage, power_table->stream, &power_table->table, err);
}

void power_table_free(PowerTable *power_table) {
    table_free(&power_table->table);
    free(power_table->channels);
    free(power_table->row);
    *power_table = (PowerTable){0};
}

static PowerStatus worst_status(const Reading *readings, size_t count) {
    PowerStatus worst = POWER_OK;
    for (size_t i = 0; i < count; i++) {
        worst = readings[i].status > worst ? readings[i].status : worst;
    }
    return worst;
}

static void write_values(PowerTable *power_table, const Reading *readings,
                         const Reading *baseline) {
    size_t count = bands_in_row(power_table->settings);
    Cell *cell = power_table->row + power_table->first_value;
    for (size_t i = 0; i < count; i++) {
        power_table->tallies[readings[i].status]++;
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
    *cell = of_baseline > status ? power_table->statuses[1][of_baseline]
                                 : power_table->statuses[0][status];
}

bool power_table_add(PowerTable *power_table, Stage *stage, double lag, const Reading *readings,
                     const Reading *baseline, Error *err) {
    const PowerSettings *settings = power_table->settings;
    size_t count = sampler_reading_count(power_table->sampler);
    for (size_t i = 0; i < count; i += bands_in_row(settings)) {
        Cell *key = power_table->row + power_table->lead_count;
        if (power_has_lags(settings)) {
            *key++ = lag;
        }
        if (settings->per_channel) {
            *key++ = power_table->channels[i / settings->band_count];
        }
        if (power_is_spectrum(settings)) {
            *key = settings->bands[i % settings->band_count].from;
        }
        write_values(power_table, readings + i, baseline ? baseline + i : NULL);
        table_add_row(&power_table->table, power_table->row);
        bool full = power_table->table.row_count * power_table->table.column_count >= BATCH_CELLS;
        if (full && !power_table_flush(power_table, stage, err)) {
            return false;
        }
    }
    return true;
}

bool power_table_flush(PowerTable *power_table, Stage *stage, Error *err) {
    return power_table->table.row_count == 0 ||
           stage_move_rows(stage, power_table->stream, &power_table->table, err);
}

void power_table_warn_if_blank(const PowerTable *power_table) {
    PowerStatus commonest = POWER_OK;
    for (PowerStatus status = 0; status < POWER_STATUS_COUNT; status++) {
        commonest =
            power_table->tallies[status] > power_table->tallies[commonest] ? status : commonest;
    }
    if (power_table->tallies[POWER_OK] == 0 && commonest != POWER_OK) {
        WARN("no row has any power, mostly for the reason '%s'; see bandpower_status in man "
             "bandpower",
             status_texts[commonest]);
    }
}
