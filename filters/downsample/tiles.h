/* Samples in single precision, as tiles: eight channels side by side, running along time. */
#pragma once

#include "base/simd.h"
#include "dsp/transform.h"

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

/* The levels of one tile, in both precisions. */
typedef struct {
    Doubles low;
    Doubles high;
    Floats all;
} TileLevels;

VECTOR_INLINE Floats floats_of_doubles(Doubles low, Doubles high) {
    return (Floats){(float)low[0],  (float)low[1],  (float)low[2],  (float)low[3],
                    (float)high[0], (float)high[1], (float)high[2], (float)high[3]};
}

VECTOR_INLINE TileLevels tile_levels(const double *levels) {
    const Doubles *halves = (const Doubles *)levels;
    return (TileLevels){halves[0], halves[1], floats_of_doubles(halves[0], halves[1])};
}

typedef int16_t StoredShort __attribute__((aligned(1), may_alias));

/* One row of a tile. `type` must be a constant where speed matters. */
VECTOR_INLINE Floats tile_read(SampleType type, const char *stored, const TileLevels *levels) {
    if (type == SAMPLE_INT16) {
        const StoredShort *x = (const StoredShort *)stored;
        Ints whole = {x[0], x[1], x[2], x[3], x[4], x[5], x[6], x[7]};
        return __builtin_convertvector(whole, Floats) - levels->all;
    }
    if (type == SAMPLE_INT32) {
        Ints x = *(const Ints *)stored;
        return floats_of_doubles((Doubles){x[0], x[1], x[2], x[3]} - levels->low,
                                 (Doubles){x[4], x[5], x[6], x[7]} - levels->high);
    }
    if (type == SAMPLE_FLOAT32) {
        return *(const Floats *)stored - levels->all;
    }
    const Doubles *x = (const Doubles *)stored;
    return floats_of_doubles(x[0] - levels->low, x[1] - levels->high);
}
