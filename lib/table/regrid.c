#include "table/regrid.h"

#include "base/dictionary.h"
#include "base/memory.h"
#include "stats/ranks.h"
#include "table/cells.h"

#define NOWHERE UINT32_MAX

static bool same_cells(const Cell *a, const Cell *b, size_t count) {
    return count == 0 || memcmp(a, b, count * sizeof *a) == 0;
}

static bool same_values(const Axis *a, const Axis *b) {
    return a->size == b->size && same_cells(a->values, b->values, a->size);
}

/* The place in `from` of each value of `to`. For the caller to free. */
static uint32_t *match_values(const Axis *from, const Axis *to) {
    OWNED_BY(dictionary_free) Dictionary keys = {0};
    OWNED uint32_t *places = NEW(uint32_t, from->size);
    for (size_t i = 0; i < from->size; i++) {
        uint64_t key = cell_key(from->values[i]);
        places[dictionary_add(&keys, &key, sizeof key)] = (uint32_t)i;
    }
    bool same = same_values(from, to);
    uint32_t *matches = NEW(uint32_t, to->size);
    for (size_t i = 0, number = 0; i < to->size; i++) {
        uint64_t key = cell_key(to->values[i]);
        bool found = dictionary_find(&keys, &key, sizeof key, &number);
        matches[i] = same ? (uint32_t)i : found ? places[number] : NOWHERE;
    }
    return matches;
}

static const uint32_t *sources_along(Regrid *regrid, const Table *from, const Table *to,
                                     AxisSet along) {
    if (regrid->sources[along]) {
        return regrid->sources[along];
    }
    uint32_t *sources = NEW(uint32_t, table_width(to, along));
    size_t count = 1;
    for (size_t a = 0; a < to->axis_count; a++) {
        if (!(along >> a & 1)) {
            continue;
        }
        size_t size = to->axes[a].size;
        OWNED uint32_t *matches = match_values(&from->axes[a], &to->axes[a]);
        count *= size;
        /* Backwards, so that each entry is read before its place is taken. */
        for (size_t i = count; i-- > 0;) {
            uint32_t outer = sources[i / size];
            uint32_t inner = matches[i % size];
            bool found = outer != NOWHERE && inner != NOWHERE;
            sources[i] = found ? outer * (uint32_t)from->axes[a].size + inner : NOWHERE;
        }
    }
    return regrid->sources[along] = sources;
}

/* What has no source is absent, so any value will do for it. */
static inline void gather(const uint8_t *from, const uint32_t *sources, size_t count, size_t size,
                          uint8_t *to) {
    for (size_t i = 0; i < count; i++) {
        memcpy(to + i * size, from + (sources[i] == NOWHERE ? 0 : sources[i]) * size, size);
    }
}

static void regrid_column(Regrid *regrid, const Table *from, const Column *source, const Table *to,
                          Column *target) {
    column_inherit_spellings(target, source);
    size_t from_bytes = table_row_bytes(from, source);
    size_t to_bytes = table_row_bytes(to, target);
    uint8_t *out = target->codes + (to->row_count - from->row_count) * to_bytes;
    if (regrid->same || !source->along || to_bytes == 0) {
        memcpy(out, source->codes, from->row_count * to_bytes);
        return;
    }
    const uint32_t *sources = sources_along(regrid, from, to, source->along);
    size_t width = table_width(to, source->along);
    for (size_t row = 0; row < from->row_count; row++, out += to_bytes) {
        const uint8_t *in = source->codes + row * from_bytes;
        if (source->storage == STORED_FLOATS) {
            gather(in, sources, width, sizeof(float), out);
        } else if (source->storage == STORED_CELLS) {
            gather(in, sources, width, sizeof(Cell), out);
        } else {
            gather(in, sources, width, 1, out);
        }
    }
}

static void regrid_absent(Regrid *regrid, const Table *from, Table *to) {
    const uint32_t *sources = sources_along(regrid, from, to, table_all_axes(to));
    size_t size = table_block_size(to);
    bool needed = from->absent != NULL;
    for (size_t i = 0; i < size && !needed; i++) {
        needed = sources[i] == NOWHERE;
    }
    for (size_t row = 0; needed && row < from->row_count; row++) {
        const uint8_t *in = from->absent ? from->absent + row * table_block_size(from) : NULL;
        uint8_t *out = table_absent(to, to->row_count - from->row_count + row);
        for (size_t i = 0; i < size; i++) {
            out[i] = sources[i] == NOWHERE || (in && in[sources[i]]);
        }
    }
}

void regrid_rows(Regrid *regrid, const Table *from, Table *to, const size_t *places) {
    regrid->same |= !regrid->started;
    for (size_t a = 0; !regrid->started && a < to->axis_count; a++) {
        regrid->same &= same_values(&from->axes[a], &to->axes[a]);
    }
    regrid->started = true;
    for (size_t c = 0; c < from->column_count; c++) {
        regrid_column(regrid, from, &from->columns[c], to, &to->columns[places ? places[c] : c]);
    }
    if (from->absent || !regrid->same) {
        regrid_absent(regrid, from, to);
    }
}

void regrid_free(Regrid *regrid) {
    for (size_t i = 0; i < COUNT_OF(regrid->sources); i++) {
        free(regrid->sources[i]);
    }
    *regrid = (Regrid){0};
}

bool axes_correspond(const Table *a, const Table *b) {
    bool alike = a->axis_count == b->axis_count;
    for (size_t i = 0; alike && i < a->axis_count; i++) {
        alike = a->axes[i].name == b->axes[i].name && a->axes[i].unit == b->axes[i].unit;
    }
    return alike;
}

bool columns_correspond(const Column *a, const Column *b) {
    return a->along == b->along && a->storage == b->storage && a->level_count == b->level_count &&
           same_cells(a->levels, b->levels, a->level_count);
}

/* Numbers stay in order, since tests take neighbours along an axis to be neighbours in value. */
static void unite(Axis *axis, const Axis *other) {
    bool sorts = axis_ascends(axis) && axis_ascends(other);
    OWNED uint32_t *matches = match_values(axis, other);
    RESIZE(axis->values, axis->size + other->size);
    for (size_t i = 0; i < other->size; i++) {
        if (matches[i] == NOWHERE) {
            axis->values[axis->size++] = other->values[i];
        }
    }
    if (sorts) {
        OWNED size_t *order = ranks_order(axis->values, axis->size);
        OWNED Cell *unsorted = cells_copy(axis->values, axis->size);
        for (size_t i = 0; i < axis->size; i++) {
            axis->values[i] = unsorted[order[i]];
        }
    }
}

void axes_unite(Table *table, const Table *other) {
    for (size_t a = 0; a < table->axis_count; a++) {
        unite(&table->axes[a], &other->axes[a]);
    }
    table->capacity = 0;
}

void axes_remove(Table *table) {
    Table plain = {0};
    table_add_columns_of(&plain, table);
    table_free(table);
    *table = plain;
}
