#include "reject/bands.h"

#include "base/memory.h"
#include "reject/courses.h"

#include <string.h>

static const char POWER[] = "power";

static bool ends_with(const char *text, const char *suffix) {
    size_t size = strlen(text);
    return size >= strlen(suffix) && strcmp(text + size - strlen(suffix), suffix) == 0;
}

static bool add_if_present(BandColumns *band, const Table *table, const char *name) {
    bool present = table_has_exactly(table, name, &band->columns[band->column_count]);
    band->column_count += present;
    return present;
}

/* `power` is a column whose name ends so: NAME_power for a band, and otherwise a spectrum. */
static void add_band(Bands *bands, const Table *table, size_t power) {
    const char *full_name = table->columns[power].name;
    size_t size = strlen(full_name) - strlen(POWER);
    const char *stem = intern_bytes(full_name, size);
    RESIZE(bands->items, bands->count + 1);
    BandColumns *band = &bands->items[bands->count++];
    *band =
        (BandColumns){ends_with(stem, "_") ? intern_bytes(stem, size - 1) : NULL, 1, 1, {power}};
    if (add_if_present(band, table, intern_format("%sbaseline", stem))) {
        band->tested_count++;
        add_if_present(band, table, intern_format("%sratio", stem));
        add_if_present(band, table, intern_format("%sdb", stem));
        if (band->name) {
            add_if_present(band, table, band->name);
        }
    }
}

/* The unit tells a band from a column such as laser_power, but a table read from CSV has none. */
static void add_all(Bands *bands, const Table *table) {
    for (size_t c = 0; c < table->column_count; c++) {
        const Column *column = &table->columns[c];
        if (ends_with(column->name, POWER) && ends_with(column->unit, "/Hz")) {
            add_band(bands, table, c);
        }
    }
    for (size_t c = 0, by_unit = bands->count; by_unit == 0 && c < table->column_count; c++) {
        if (ends_with(table->columns[c].name, "_power") ||
            table->columns[c].name == intern(POWER)) {
            add_band(bands, table, c);
        }
    }
}

bool bands_find(Bands *bands, const Table *table, const Names *names, Error *err) {
    for (size_t i = 0; i < names->count; i++) {
        size_t power;
        if (!table_find(table, intern_format("%s_%s", names->items[i], POWER), &power, err)) {
            return FAIL_WITHIN(err, "--bands");
        }
        add_band(bands, table, power);
    }
    if (names->count == 0) {
        add_all(bands, table);
    }
    for (size_t b = 0; b < bands->count; b++) {
        for (size_t i = 0; i < bands->items[b].column_count; i++) {
            if (!courses_check_column(table, bands->items[b].columns[i], err)) {
                return false;
            }
        }
    }
    return true;
}
