/* A store whose samples are a plain array in a file, or in several files one after another. */
#pragma once

#include "formats/elements.h"
#include "formats/store.h"

typedef struct {
    Element element;
    size_t channel_count;
    bool planar; /* all of one channel comes before the next */
} ArrayLayout;

/* As `promised`, for an array that runs to the end of its file. */
#define ROWS_TO_END SIZE_MAX

Store *array_store_new(ArrayLayout layout);
/* Rows of little-endian int16, with the channels that the track has. */
ArrayLayout array_layout_of_int16(const Track *track);
Store *array_store_of_int16(const Track *track);

/* Adds the rows that start at `offset` in a regular input, which may then be closed unless it is
 * standard input. Returns how many are there, for the caller to place in time, and
 * warns if some are missing. */
size_t array_store_add(Store *store, const Input *input, off_t offset, size_t promised);

/* Fails if a file is exactly as long as this many rows would be with another number of channels. */
CHECKED bool array_check_width(const Input *input, ArrayLayout layout, size_t rows, Error *err);

/* Reads rows of an array that is not planar, without disturbing those on offer. It stops at the end
 * of a file, and then lowers `count`. */
CHECKED bool array_store_read(Store *store, size_t first, size_t *count, void *rows, Error *err);
