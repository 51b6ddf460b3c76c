/* The different numbers in a saved stream's columns, where those are few enough to be names, so
 * that their spellings can be compared with those of other sources (spellings.h). */
#pragma once

#include "formats/spellings.h"

typedef struct SavedColumn SavedColumn;

/* Starts as {0}. Columns of one name are taken together. */
typedef struct {
    Dictionary names;
    size_t capacity;
    SavedColumn *columns;
} SavedNumbers;

void saved_numbers_add(SavedNumbers *numbers, const Table *rows);
/* After the last rows. `spellings` may be NULL. */
void saved_numbers_note(const SavedNumbers *numbers, Spellings *spellings);
void saved_numbers_free(SavedNumbers *numbers);
