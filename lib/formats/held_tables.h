/* The base of a reader whose open fills its catalogue's tables with all their rows. */
#pragma once

#include "formats/reader.h"

typedef struct {
    Reader reader;
    size_t given; /* how many of its tables have gone out */
} HeldTables;

/* Once the tables are full: the first becomes the main one, and they go out in turn. */
void held_tables_start(HeldTables *held);
/* Fails if a table of this size is past the limits. */
CHECKED bool held_tables_check_size(size_t rows, size_t columns, Error *err);
