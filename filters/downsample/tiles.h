/* Samples in single precision, as tiles: eight channels side by side, running along time. */
#pragma once

#include "dsp/tile_read.h"

typedef struct {
    Floats *rows; /* tile s starts at rows[s * capacity] */
    size_t count;
    size_t capacity;
} Tiles;

/* `capacity` may be rounded up. The rows start as zero. */
Tiles tiles_new(size_t channel_count, size_t capacity);
void tiles_free(Tiles *tiles);

/* How many rows fit in the CPU's near caches, with room to work on them. */
size_t tiles_chunk(size_t channel_count);

/* Reads stored rows a vector at a time, less each channel's level. Where the channels do not fill
 * their tiles, it reads on into the next rows, and the spare lanes hold junk. */
typedef struct {
    Layout layout;
    double *levels; /* padded to whole pairs of tiles */
    char *tail;
} Loader;

Loader loader_new(Layout layout);
void loader_free(Loader *loader);
void loader_find_levels(Loader *loader, const void *row);
/* Splits the rows in two, each of which may be read in whole pairs of tiles. The second part is a
 * copy of the last few. */
void loader_split(Loader *loader, Rows rows, Rows parts[2]);

/* Writes the rows to the tiles, from row `at` on. */
void tiles_load(Tiles *tiles, size_t at, Loader *loader, Rows rows);
/* The reverse, from the first `count` rows to a floating type. */
void tiles_store(const Tiles *tiles, size_t count, const double *levels, Layout layout,
                 void *samples);
