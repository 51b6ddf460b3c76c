#include "inference/records.h"

#include "base/memory.h"
#include "stats/ranks.h"

bool collection_init(Collection *collection, const Table *table, const Names *by, const Names *unit,
                     Error *err) {
    static const char *const part_columns[] = {"lag", "channel", "frequency"};
    OWNED_BY(names_free) Names parts = {0};
    for (size_t i = 0; i < COUNT_OF(part_columns); i++) {
        if (table_has(table, part_columns[i], NULL)) {
            names_add(&parts, intern(part_columns[i]));
        }
    }
    *collection = (Collection){0};
    return groups_init(&collection->parts, table, &parts, err) &&
           groups_init(&collection->groups, table, by, err) &&
           groups_init(&collection->units, table, unit, err);
}

void collection_free(Collection *collection) {
    for (size_t group = 0; group < collection->group_count; group++) {
        records_free(&collection->records[group]);
    }
    free(collection->records);
    free(collection->columns);
    names_free(&collection->names);
    groups_free(&collection->groups);
    groups_free(&collection->units);
    groups_free(&collection->parts);
}

bool collection_keep(Collection *collection, const Table *table, const Names *names, size_t *place,
                     Error *err) {
    *place = RECORD_FIRST_CELL + collection->names.count;
    RESIZE(collection->columns, *place + names->count);
    for (size_t i = 0; i < names->count; i++) {
        size_t *column = &collection->columns[collection->names.count];
        if (!table_find(table, names->items[i], column, err)) {
            return false;
        }
        names_add(&collection->names, table->columns[*column].name);
    }
    return true;
}

Cell collection_name(const Collection *collection, size_t place) {
    return cell_label(collection->names.items[place - RECORD_FIRST_CELL]);
}

bool collection_check(const Collection *collection, const Table *table, Error *err) {
    for (size_t i = 0; i < collection->names.count; i++) {
        if (!table_numbers(table, collection->columns[i], err)) {
            return false;
        }
    }
    return true;
}

/* INFINITY, which sorts last, when a cell that names the unit is missing. */
static double unit_of_row(Groups *units, const Table *table, size_t row) {
    for (size_t i = 0; i < units->column_count; i++) {
        if (cell_is_missing(table->columns[units->columns[i]].cells[row])) {
            return INFINITY;
        }
    }
    return (double)groups_of_row(units, table, row);
}

size_t collection_add(Collection *collection, const Table *table, size_t row, size_t level) {
    size_t group = groups_of_row(&collection->groups, table, row);
    if (group == collection->group_count) {
        RESERVE(collection->records, collection->capacity, ++collection->group_count);
        collection->records[group] =
            (Records){.width = RECORD_FIRST_CELL + collection->names.count};
    }
    Records *records = &collection->records[group];
    RESERVE(records->cells, records->capacity, (records->count + 1) * records->width);
    Cell *record = records->cells + records->count++ * records->width;
    record[RECORD_UNIT] = unit_of_row(&collection->units, table, row);
    record[RECORD_LEVEL] = (double)level;
    record[RECORD_PART] = (double)groups_of_row(&collection->parts, table, row);
    for (size_t i = 0; i < collection->names.count; i++) {
        record[RECORD_FIRST_CELL + i] = table->columns[collection->columns[i]].cells[row];
    }
    return group;
}

static double part_at(const Records *records, size_t index) {
    return records_at(records, index)[RECORD_PART];
}

bool records_repeat_trials(const Records *records) {
    size_t period = 1;
    while (period < records->count && part_at(records, period) != part_at(records, 0)) {
        period++;
    }
    size_t next = period;
    while (next < records->count && part_at(records, next) == part_at(records, next - period)) {
        next++;
    }
    return period > 1 && period < records->count && next == records->count;
}

Records records_by_unit(const Records *records) {
    OWNED double *units = NEW(double, records->count);
    Records sorted = {.width = records->width};
    for (size_t i = 0; i < records->count; i++) {
        units[i] = records_at(records, i)[RECORD_UNIT];
        sorted.count += !isinf(units[i]);
    }
    OWNED size_t *order = ranks_order(units, records->count);
    sorted.cells = NEW(Cell, sorted.count * sorted.width);
    for (size_t i = 0; i < sorted.count; i++) {
        memcpy(sorted.cells + i * sorted.width, records_at(records, order[i]),
               sorted.width * sizeof(Cell));
    }
    return sorted;
}

Records records_next_unit(Records *rest) {
    Records unit = {.width = rest->width, .cells = rest->cells};
    while (rest->count > 0 && rest->cells[RECORD_UNIT] == unit.cells[RECORD_UNIT]) {
        unit.count++;
        rest->count--;
        rest->cells += rest->width;
    }
    return unit;
}

void records_free(Records *records) {
    free(records->cells);
}
