#include "table/view.h"

#include "base/dictionary.h"
#include "base/memory.h"
#include "cli/options.h"
#include "table/axes.h"
#include "table/patterns.h"

/* Either name may hold an equals sign, so the cut is at the first that leaves a column's name. */
static bool split_rename(const Table *source, const char *text, const char **new_name,
                         const char **old_name, Error *err) {
    for (const char *at = strchr(text, '='); at && at > text; at = strchr(at + 1, '=')) {
        if (table_has(source, at + 1, NULL)) {
            *new_name = intern_bytes(text, (size_t)(at - text));
            *old_name = at + 1;
            return true;
        }
    }
    return option_split(text, "NEW=OLD", new_name, old_name, err);
}

/* Old names are looked up in the source, so that two columns can swap theirs. */
static bool rename_columns(Table *named, const Table *source, const Names *renames, Error *err) {
    for (size_t i = 0; i < renames->count; i++) {
        const char *new_name = NULL;
        const char *old_name = NULL;
        size_t column = 0;
        if (!split_rename(source, renames->items[i], &new_name, &old_name, err) ||
            !table_find(source, old_name, &column, err)) {
            return FAIL_WITHIN(err, "--rename NEW=OLD");
        }
        named->columns[column].name = new_name;
    }
    return true;
}

static bool set_units(Table *named, const Names *units, Error *err) {
    for (size_t i = 0; i < units->count; i++) {
        const char *name = NULL;
        const char *unit = NULL;
        size_t column = 0;
        if (!option_split(units->items[i], "COL=UNIT", &name, &unit, err) ||
            !table_find(named, name, &column, err)) {
            return FAIL_WITHIN(err, "--unit");
        }
        named->columns[column].unit = unit;
    }
    return true;
}

static Names expanded(const Names *list, const Table *table) {
    Names copy = {0};
    names_add_all(&copy, list);
    patterns_expand(&copy, table);
    return copy;
}

static size_t source_of(const ViewRules *rules, size_t column) {
    return rules->order ? rules->order[column] : column;
}

static bool choose_columns(View *view, const Table *named, const ViewRules *rules, Error *err) {
    OWNED bool *dropped = NEW(bool, named->column_count);
    OWNED_BY(names_free) Names keep = expanded(&rules->keep, named);
    OWNED_BY(names_free) Names drop = expanded(&rules->drop, named);
    size_t column = 0;
    for (size_t i = 0; i < drop.count; i++) {
        if (!table_find(named, drop.items[i], &column, err)) {
            return FAIL_WITHIN(err, "--drop");
        }
        dropped[column] = true;
    }
    size_t count = keep.count > 0 ? keep.count : named->column_count;
    view->table.columns = NEW(Column, count);
    view->sources = NEW(size_t, count);
    OWNED_BY(dictionary_free) Dictionary names = {0};
    for (size_t i = 0; i < count; i++) {
        column = i;
        if (keep.count > 0 && !table_find(named, keep.items[i], &column, err)) {
            return FAIL_WITHIN(err, "--keep");
        }
        if (dropped[column]) {
            continue;
        }
        const char *name = named->columns[column].name;
        if (dictionary_add(&names, name, strlen(name)) < view->table.column_count) {
            return FAIL(err, "two columns would be named '%s'", name);
        }
        view->sources[view->table.column_count] = source_of(rules, column);
        view->table.columns[view->table.column_count++] = named->columns[column];
    }
    return view->table.column_count > 0 || FAIL(err, "no column would be left");
}

static void name_axis(Table *table, const Column *column) {
    table->axes[column_axis(column)].name = column->name;
    table->axes[column_axis(column)].unit = column->unit;
}

bool view_init(View *view, const Table *source, const ViewRules *rules, Error *err) {
    size_t count = rules->order ? rules->order_count : source->column_count;
    OWNED Column *columns = NEW(Column, 2 * count);
    for (size_t c = 0; c < count; c++) {
        columns[c] = columns[count + c] = source->columns[source_of(rules, c)];
    }
    Table unnamed = {.column_count = count, .columns = columns};
    Table named = {.column_count = count, .columns = columns + count};
    if (!rename_columns(&named, &unnamed, &rules->renames, err) ||
        !set_units(&named, &rules->units, err) || !choose_columns(view, &named, rules, err)) {
        return false;
    }
    view->table.axis_count = source->axis_count;
    view->table.axes = NEW(Axis, source->axis_count);
    for (size_t a = 0; a < source->axis_count; a++) {
        view->table.axes[a] = source->axes[a];
    }
    for (size_t c = 0; c < count; c++) {
        if (named.columns[c].storage == STORED_AXIS) {
            name_axis(&view->table, &named.columns[c]);
        }
    }
    return true;
}

void view_show_as_axis(View *view, size_t column, Cell *values) {
    Table *table = &view->table;
    Column *chosen = &table->columns[column];
    for (size_t c = 0; c < table->column_count; c++) {
        if (table->columns[c].storage == STORED_AXIS && table->columns[c].along == chosen->along) {
            table->columns[c].storage = STORED_CELLS;
            table->columns[c].is_axis = false;
        }
    }
    chosen->storage = STORED_AXIS;
    chosen->is_axis = true;
    table->axes[column_axis(chosen)].values = values;
    name_axis(table, chosen);
}

Table *view_rows(View *view, const Table *source) {
    Table *table = &view->table;
    table->row_count = source->row_count;
    table->absent = source->absent;
    for (size_t c = 0; c < table->column_count; c++) {
        Column *column = &table->columns[c];
        const Column *from = &source->columns[view->sources[c]];
        column->cells = from->cells;
        column_inherit_spellings(column, from);
        if (from->storage == STORED_AXIS && column->storage == STORED_CELLS) {
            size_t count = source->row_count * table_width(source, from->along);
            column->cells = RESIZE(view->former_axis, count);
            table_read(source, view->sources[c], from->along, 0, count, column->cells);
        }
    }
    return table;
}

void view_free(View *view) {
    free(view->former_axis);
    free(view->table.axes);
    free(view->table.columns);
    free(view->sources);
    *view = (View){0};
}
