#include "model/identities.h"

#include "base/memory.h"

#include <strings.h>

static const char *const plain_stems[] = {"subject", "subj",   "participant",
                                          "patient", "animal", NULL};
/* These count only in a table that has none of those, since a `bird` may also be a stimulus. */
static const char *const likely_stems[] = {"sub",    "mouse",  "rat",     "bird",
                                           "pigeon", "monkey", "element", NULL};

/* Such as subject, subjID, Participant_nr or mouse.name. */
static bool has_stem(const char *name, const char *const *stems) {
    static const char *const endings[] = {"",       "s",   "id",   "nr",   "no", "num",
                                          "number", "idx", "name", "code", NULL};
    for (; *stems; stems++) {
        const size_t size = strlen(*stems);
        if (strncasecmp(name, *stems, size) == 0 &&
            name_among(name + size + strspn(name + size, "_-. "), endings)) {
            return true;
        }
    }
    return false;
}

static const char *const *stems_for(const Table *table) {
    for (size_t column = 0; column < table->column_count; column++) {
        if (has_stem(table->columns[column].name, plain_stems)) {
            return plain_stems;
        }
    }
    return likely_stems;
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
    const char *const *stems = stems_for(table);
    for (size_t column = 0; column < table->column_count; column++) {
        bool is_used = is_named(by, table, column) || is_named(&design->context, table, column) ||
                       is_named(&design->reset, table, column);
        for (size_t f = 0; f < model->field_count; f++) {
            is_used |= model->fields[f].column == column;
        }
        if (!is_used && has_stem(table->columns[column].name, stems)) {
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
