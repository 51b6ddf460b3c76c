#include "formats/saved_numbers.h"

#include "base/memory.h"

enum { RECENT_BITS = 5 };

struct SavedColumn {
    const char *padded;
    Dictionary values;
    uint64_t recent[1 << RECENT_BITS]; /* some of those, inverted so that 0 is none */
};

static void add_values(SavedColumn *column, const Cell *cells, size_t count) {
    for (size_t row = 0; row < count && column->values.count <= MOST_LISTED; row++) {
        const uint64_t bits = cell_bits(cells[row]);
        uint64_t *recent =
            &column->recent[bits * UINT64_C(0x9e3779b97f4a7c15) >> (64 - RECENT_BITS)];
        if (cell_is_number(cells[row]) && *recent != ~bits) {
            *recent = ~bits;
            dictionary_add(&column->values, &cells[row], sizeof *cells);
        }
    }
}

void saved_numbers_add(SavedNumbers *numbers, const Table *rows) {
    for (size_t c = 0; c < rows->column_count; c++) {
        const Column *from = &rows->columns[c];
        const size_t known = numbers->names.count;
        const size_t index = dictionary_add(&numbers->names, from->name, strlen(from->name));
        RESERVE(numbers->columns, numbers->capacity, index + 1);
        SavedColumn *column = &numbers->columns[index];
        if (index == known) {
            *column = (SavedColumn){.padded = ""};
        }
        column->padded = from->padded != NULL ? from->padded : column->padded;
        add_values(column, from->cells, from->along ? 0 : rows->row_count);
    }
}

void saved_numbers_note(const SavedNumbers *numbers, Spellings *spellings) {
    for (size_t c = 0; spellings != NULL && c < numbers->names.count; c++) {
        const SavedColumn *column = &numbers->columns[c];
        if (column->values.count > MOST_LISTED || strcmp(column->padded, PADDED_UNKNOWN) == 0) {
            continue;
        }
        ColumnSpellings *noted =
            spellings_of(spellings, numbers->names.entries[c].key, numbers->names.count);
        for (size_t i = 0; i < column->values.count; i++) {
            spellings_note_saved(noted, column->padded,
                                 *(const Cell *)column->values.entries[i].key);
        }
    }
}

void saved_numbers_free(SavedNumbers *numbers) {
    for (size_t c = 0; c < numbers->names.count; c++) {
        dictionary_free(&numbers->columns[c].values);
    }
    dictionary_free(&numbers->names);
    free(numbers->columns);
}
