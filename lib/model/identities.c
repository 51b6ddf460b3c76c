#include "model/identities.h"

#include "base/memory.h"

#include <strings.h>

/* Such as subject, subjID, Participant_nr or mouse.name. */
static bool names_an_individual(const char *name) {
    static const char *const stems[] = {"subject", "subj",   "sub",    "participant",
                                        "patient", "animal", "mouse",  "rat",
                                        "bird",    "pigeon", "monkey", "element"};
    static const char *const endings[] = {"",       "s",   "id",   "nr",   "no", "num",
                                          "number", "idx", "name", "code", NULL};
    for (size_t i = 0; i < COUNT_OF(stems); i++) {
        const size_t size = strlen(stems[i]);
        if (strncasecmp(name, stems[i], size) == 0 &&
            name_among(name + size + strspn(name + size, "_-. "), endings)) {
            return true;
        }
    }
    return false;
}

static bool is_named(const Names *names, const Table *table, size_t column) {
    bool found = false;
    for (size_t i = 0, named; i < names->count; i++) {
        found |= table_has(table, names->items[i], &named) && named == column;
    }
    return found;
}

Identities identities_of(const Model *model, const TaskDesign *design, const Names *by,
                         const Table *table) {
    Identities identities = {.columns = NEW(size_t, table->column_count),
                             .is_grouped = by->count > 0};
    for (size_t column = 0; column < table->column_count; column++) {
        bool is_used = is_named(by, table, column) || is_named(&design->context, table, column) ||
                       is_named(&design->reset, table, column);
        for (size_t f = 0; f < model->field_count; f++) {
            is_used |= model->fields[f].column == column;
        }
        if (!is_used && names_an_individual(table->columns[column].name)) {
            identities.columns[identities.column_count++] = column;
        }
    }
    return identities;
}

bool identities_check(Identities *identities, const Table *table, size_t row, EpisodeStep step,
                      Error *err) {
    const size_t count = identities->column_count;
    const bool is_new = count > 0 && step.group == identities->group_count;
    if (is_new) {
        RESERVE(identities->latest, identities->capacity, ++identities->group_count * count);
    }
    /* With --by, groups of several who each start afresh are surely meant. */
    const bool may_change = is_new || (identities->is_grouped && step.fresh);
    for (size_t i = 0; i < count; i++) {
        const Column *column = &table->columns[identities->columns[i]];
        Cell *latest = &identities->latest[step.group * count + i];
        const Cell cell = column->cells[row];
        if (may_change || cell_is_missing(*latest)) {
            *latest = cell;
        } else if (!cell_is_missing(cell) && !cell_equal(cell, *latest)) {
            return FAIL(err,
                        "row %zu starts another %s; %s %s to fit each alone, or --reset %s to fit "
                        "them as one",
                        table_row_number(table, row), column->name,
                        identities->is_grouped ? "add to --by" : "give --by", column->name,
                        column->name);
        }
    }
    return true;
}

void identities_free(Identities *identities) {
    free(identities->columns);
    free(identities->latest);
}
