#include "reject/outliers.h"

#include "base/memory.h"

#include <string.h>

static const char POWER_SUFFIX[] = "_power";

static bool ends_with(const char *text, const char *suffix) {
    size_t size = strlen(text);
    return size > strlen(suffix) && strcmp(text + size - strlen(suffix), suffix) == 0;
}

static void find_bands(Names *names, const Table *table, bool by_unit) {
    for (size_t i = 0; i < table->column_count; i++) {
        const Column *column = &table->columns[i];
        if (ends_with(column->name, POWER_SUFFIX) && (!by_unit || ends_with(column->unit, "/Hz"))) {
            names_add(names,
                      intern_bytes(column->name, strlen(column->name) - strlen(POWER_SUFFIX)));
        }
    }
}

static bool add_if_present(BandColumns *band, const Table *table, const char *suffix) {
    bool present = table_has(table, intern_format("%s%s", band->name, suffix),
                             &band->columns[band->column_count]);
    band->column_count += present;
    return present;
}

static bool bind_band(BandColumns *band, const Table *table, const char *name, Error *err) {
    *band = (BandColumns){name, .column_count = 1, .raw_count = 1};
    if (!table_find(table, intern_format("%s%s", name, POWER_SUFFIX), band->columns, err)) {
        return FAIL_WITHIN(err, "--bands");
    }
    if (add_if_present(band, table, "_baseline")) {
        band->raw_count++;
        add_if_present(band, table, "");
        add_if_present(band, table, "_db");
    }
    return true;
}

bool outliers_start(Outliers *outliers, const Stage *stage, Table *table, Error *err) {
    Names *names = &outliers->names;
    /* The unit tells a band from a column such as laser_power, but a table read from CSV has none.
     */
    if (names->count == 0) {
        find_bands(names, table, true);
    }
    if (names->count == 0) {
        find_bands(names, table, false);
    }
    if (names->count == 0) {
        return FAIL(err,
                    "'%s' has no column NAME_power; run bandpower first, or name its table with -t",
                    stage->table);
    }
    outliers->bands = NEW(BandColumns, names->count);
    for (size_t i = 0; i < names->count; i++) {
        if (!bind_band(&outliers->bands[i], table, names->items[i], err)) {
            return false;
        }
    }
    return groups_init(&outliers->groups, table, &stage->by, err) &&
           stage_add_column(stage, table, "rejected", "", &outliers->count_column, err) &&
           stage_add_column(stage, table, "reject_status", "", &outliers->status_column, err);
}

void outliers_free(Outliers *outliers) {
    names_free(&outliers->names);
    groups_free(&outliers->groups);
    free(outliers->bands);
    free(outliers->totals);
}

static RawTotal *totals_of_row(Outliers *outliers, const Table *table, size_t row) {
    size_t width = outliers->names.count * RAW_COLUMNS;
    size_t group = groups_of_row(&outliers->groups, table, row);
    if (group == outliers->group_count) {
        RESERVE(outliers->totals, outliers->capacity, ++outliers->group_count * width);
        memset(outliers->totals + group * width, 0, width * sizeof(RawTotal));
    }
    return outliers->totals + group * width;
}

static void count_row(Outliers *outliers, const Table *table, size_t row) {
    RawTotal *totals = totals_of_row(outliers, table, row);
    for (size_t i = 0; i < outliers->names.count; i++, totals += RAW_COLUMNS) {
        const BandColumns *band = &outliers->bands[i];
        for (size_t raw = 0; raw < band->raw_count; raw++) {
            double power = table->columns[band->columns[raw]].cells[row];
            if (isfinite(power)) {
                totals[raw].sum += power;
                totals[raw].count++;
            }
        }
    }
}

static bool is_outlying(const BandColumns *band, const RawTotal *totals, double factor,
                        const Table *table, size_t row) {
    for (size_t raw = 0; raw < band->raw_count; raw++) {
        double power = table->columns[band->columns[raw]].cells[row];
        if (power > factor * totals[raw].sum / (double)size_max(totals[raw].count, 1)) {
            return true;
        }
    }
    return false;
}

static void judge_row(Outliers *outliers, Table *table, size_t row, Cell ok) {
    const RawTotal *totals = totals_of_row(outliers, table, row);
    const char *status = "outlying";
    size_t count = 0;
    for (size_t i = 0; i < outliers->names.count; i++, totals += RAW_COLUMNS) {
        const BandColumns *band = &outliers->bands[i];
        if (is_outlying(band, totals, outliers->factor, table, row)) {
            for (size_t column = 0; column < band->column_count; column++) {
                table->columns[band->columns[column]].cells[row] = CELL_MISSING;
            }
            status = intern_format("%s %s", status, band->name);
            count++;
        }
    }
    table->columns[outliers->count_column].cells[row] = (double)count;
    table->columns[outliers->status_column].cells[row] = count > 0 ? cell_label(status) : ok;
}

bool outliers_blank(Outliers *outliers, Table *table, bool running, Error *err) {
    for (size_t i = 0; i < outliers->names.count; i++) {
        for (size_t raw = 0; raw < outliers->bands[i].raw_count; raw++) {
            if (!table_numbers(table, outliers->bands[i].columns[raw], err)) {
                return false;
            }
        }
    }
    for (size_t row = 0; !running && row < table->row_count; row++) {
        count_row(outliers, table, row);
    }
    Cell ok = cell_label("ok");
    for (size_t row = 0; row < table->row_count; row++) {
        if (running) {
            count_row(outliers, table, row);
        }
        judge_row(outliers, table, row, ok);
    }
    return groups_check_count(&outliers->groups, err);
}
