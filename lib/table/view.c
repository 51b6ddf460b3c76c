#include "table/view.h"

#include "base/dictionary.h"
#include "base/memory.h"
#include "cli/options.h"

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

static bool choose_columns(View *view, const Table *named, const ViewRules *rules, Error *err) {
    OWNED bool *dropped = NEW(bool, named->column_count);
    size_t column = 0;
    for (size_t i = 0; i < rules->drop.count; i++) {
        if (!table_find(named, rules->drop.items[i], &column, err)) {
            return FAIL_WITHIN(err, "--drop");
        }
        dropped[column] = true;
    }
    size_t count = rules->keep.count > 0 ? rules->keep.count : named->column_count;
    view->table.columns = NEW(Column, count);
    view->sources = NEW(size_t, count);
    OWNED_BY(dictionary_free) Dictionary names = {0};
    for (size_t i = 0; i < count; i++) {
        column = i;
        if (rules->keep.count > 0 && !table_find(named, rules->keep.items[i], &column, err)) {
            return FAIL_WITHIN(err, "--keep");
        }
        if (dropped[column]) {
            continue;
        }
        const char *name = named->columns[column].name;
        if (dictionary_add(&names, name, strlen(name)) < view->table.column_count) {
            return FAIL(err, "two columns would be named '%s'", name);
        }
        view->sources[view->table.column_count] = column;
        view->table.columns[view->table.column_count++] = named->columns[column];
    }
    return view->table.column_count > 0 || FAIL(err, "no column would be left");
}

bool view_init(View *view, const Table *source, const ViewRules *rules, Error *err) {
    OWNED_BY(table_free) Table named = {0};
    table_add_columns_of(&named, source);
    return rename_columns(&named, source, &rules->renames, err) &&
           set_units(&named, &rules->units, err) && choose_columns(view, &named, rules, err);
}

Table *view_rows(View *view, const Table *source) {
    view->table.row_count = source->row_count;
    for (size_t c = 0; c < view->table.column_count; c++) {
        view->table.columns[c].cells = source->columns[view->sources[c]].cells;
        view->table.columns[c].clash = source->columns[view->sources[c]].clash;
    }
    return &view->table;
}

void view_free(View *view) {
    free(view->table.columns);
    free(view->sources);
    *view = (View){0};
}
