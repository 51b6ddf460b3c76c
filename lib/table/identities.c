#include "table/identities.h"

#include "base/memory.h"
#include "table/cells.h"

#include <strings.h>

/* Each list counts only in a table that has none of the one before: a `bird` may also be a
 * stimulus, and an `id` may be that of a trial or of anything else. */
static const char *const plain_stems[] = {"subject", "subj",   "participant",
                                          "patient", "animal", NULL};
static const char *const likely_stems[] = {"sub",    "mouse",   "rat",        "bird",   "pigeon",
                                           "monkey", "element", "individual", "worker", NULL};
static const char *const vague_stems[] = {"id", "pid", "sid", NULL};

/* A vague column names a subject once a value has lasted ten rows. */
enum { VAGUE_REPEATS = 9 };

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

static bool watch(Identities *identities, const Table *table, const char *const *stems,
                  size_t doubt) {
    for (size_t column = 0; column < table->column_count; column++) {
        if (has_stem(table->columns[column].name, stems)) {
            identities->items[identities->count++] = (Identity){column, doubt};
        }
    }
    return identities->count > 0;
}

Identities identities_of(const Table *table, bool is_grouped) {
    Identities identities = {.items = NEW(Identity, table->column_count), .is_grouped = is_grouped};
    if (!watch(&identities, table, plain_stems, 0) && !watch(&identities, table, likely_stems, 0)) {
        watch(&identities, table, vague_stems, VAGUE_REPEATS);
    }
    return identities;
}

void identities_excuse(Identities *identities, size_t column) {
    size_t kept = 0;
    for (size_t i = 0; i < identities->count; i++) {
        if (identities->items[i].column != column) {
            identities->items[kept++] = identities->items[i];
        }
    }
    identities->count = kept;
}

bool identities_check(Identities *identities, const Table *table, size_t row, size_t group,
                      bool is_fresh, Error *err) {
    const size_t count = identities->count;
    const bool is_new = count > 0 && group == identities->group_count;
    if (is_new) {
        RESERVE(identities->latest, identities->capacity, ++identities->group_count * count);
    }
    /* With --by, groups of several who each start afresh are surely meant. */
    const bool may_change = is_new || (identities->is_grouped && is_fresh);
    for (size_t i = 0; i < count; i++) {
        Identity *identity = &identities->items[i];
        const Column *column = &table->columns[identity->column];
        Cell *latest = &identities->latest[group * count + i];
        const Cell cell = column->cells[row];
        if (may_change || cell_is_missing(*latest)) {
            *latest = cell;
        } else if (cell_is_missing(cell)) {
            continue;
        } else if (identity->doubt > 0) {
            identity->doubt = cell_equal(cell, *latest) ? identity->doubt - 1 : VAGUE_REPEATS;
            *latest = cell;
        } else if (!cell_equal(cell, *latest)) {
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

bool identities_in_doubt(const Identities *identities) {
    bool in_doubt = false;
    for (size_t i = 0; i < identities->count; i++) {
        in_doubt |= identities->items[i].doubt > 0;
    }
    return in_doubt;
}

size_t identities_extent(const Identities *identities, const Table *table, size_t row,
                         size_t most) {
    for (size_t i = 0; i < identities->count; i++) {
        most = cells_repeats(table->columns[identities->items[i].column].cells + row, most);
    }
    return most;
}

void identities_free(Identities *identities) {
    free(identities->items);
    free(identities->latest);
}
