#include "downsample/tiles.h"

#include "base/memory.h"
#include "base/scalar.h"

#include <string.h>

enum { CHUNK_BYTES = 96 << 10, MIN_CHUNK = 32, PAIR_LANES = 2 * FLOAT_LANES };

static size_t tile_count(size_t channel_count) {
    return divide_up(channel_count, FLOAT_LANES);
}

Tiles tiles_new(size_t channel_count, size_t capacity) {
    /* An odd number of cache lines, so that the tiles do not compete for the same cache sets. */
    size_t line_rows = CACHE_LINE / sizeof(Floats);
    Tiles tiles = {.count = tile_count(channel_count),
                   .capacity = (divide_up(capacity, line_rows) | 1) * line_rows};
    tiles.rows = NEW_ALIGNED(Floats, tiles.count * tiles.capacity);
    return tiles;
}

void tiles_free(Tiles *tiles) {
    free(tiles->rows);
    *tiles = (Tiles){0};
}

size_t tiles_chunk(size_t channel_count) {
    return size_max(MIN_CHUNK, CHUNK_BYTES / sizeof(Floats) / tile_count(channel_count));
}

Loader loader_new(Layout layout) {
    size_t padded = divide_up(layout.channel_count, PAIR_LANES) * PAIR_LANES;
    return (Loader){layout, NEW(double, padded),
                    memory_new(2 * padded + PAIR_LANES, sizeof(double))};
}

void loader_free(Loader *loader) {
    free(loader->levels);
    free(loader->tail);
    *loader = (Loader){0};
}

void loader_find_levels(Loader *loader, const void *row) {
    double *levels = loader->levels;
    samples_to_doubles(loader->layout.type, row, loader->layout.channel_count, levels);
    for (size_t c = 0; c < loader->layout.channel_count; c++) {
        levels[c] = fabs(levels[c]) <= MAX_LEVEL ? levels[c] : 0;
    }
}

void loader_split(Loader *loader, Rows rows, Rows parts[2]) {
    size_t channel_count = loader->layout.channel_count;
    size_t overhang = divide_up(channel_count, PAIR_LANES) * PAIR_LANES - channel_count;
    size_t count = size_min(rows.count, divide_up(overhang, channel_count));
    memcpy(loader->tail, rows_part(rows, loader->layout, rows.count - count, count).samples,
           count * layout_row_size(loader->layout));
    parts[0] = (Rows){rows.samples, rows.count - count};
    parts[1] = (Rows){loader->tail, count};
}

VECTOR_INLINE void load_as(SampleType type, Tiles tiles, size_t at, const Loader *loader,
                           Rows rows) {
    size_t row_size = layout_row_size(loader->layout);
    size_t tile_size = FLOAT_LANES * sample_size(type);
    for (size_t s = 0; s < tiles.count; s++) {
        TileLevels levels = tile_levels(loader->levels + s * FLOAT_LANES);
        const char *in = (const char *)rows.samples + s * tile_size;
        Floats *out = tiles.rows + s * tiles.capacity + at;
        for (size_t i = 0; i < rows.count; i++, in += row_size) {
            out[i] = tile_read(type, in, &levels);
        }
    }
}

VECTORISED void tiles_load(Tiles *tiles, size_t at, Loader *loader, Rows rows) {
    Rows parts[2];
    loader_split(loader, rows, parts);
    for (size_t i = 0; i < COUNT_OF(parts); at += parts[i++].count) {
        WITH_CONSTANT_TYPE(load_as, loader->layout.type, *tiles, at, loader, parts[i]);
    }
}

VECTORISED static void store_tile(const Floats *in, size_t count, const double *levels,
                                  size_t lanes, Layout layout, char *out) {
    size_t row_size = layout_row_size(layout);
    Floats level = tile_levels(levels).all;
    for (size_t i = 0; i < count; i++, out += row_size) {
        Floats sum = in[i] + level;
        if (layout.type == SAMPLE_FLOAT64) {
            for (size_t lane = 0; lane < lanes; lane++) {
                ((double *)out)[lane] = in[i][lane] + levels[lane];
            }
        } else if (lanes == FLOAT_LANES) {
            *(Floats *)out = sum;
        } else {
            memcpy(out, &sum, lanes * sizeof(float));
        }
    }
}

void tiles_store(const Tiles *tiles, size_t count, const double *levels, Layout layout,
                 void *samples) {
    for (size_t s = 0; s < tiles->count; s++) {
        size_t channel = s * FLOAT_LANES;
        store_tile(tiles->rows + s * tiles->capacity, count, levels + channel,
                   size_min(FLOAT_LANES, layout.channel_count - channel), layout,
                   (char *)samples + channel * sample_size(layout.type));
    }
}
