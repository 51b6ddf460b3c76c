#include "formats/nwb/store.h"

#include "base/parallel.h"
#include "formats/array_store.h"
#include "formats/nwb/gzip.h"
#include "formats/planar.h"

enum { MOST_BYTES = 128 << 20, BYTES_PER_THREAD = 2 << 20 };

/* For samples that only HDF5 can find: those in chunks, which may be compressed. It is many times
 * faster at reading a chunk's columns into a tile of their own than into wider rows. */
typedef struct {
    Store store;
    const char *file_name;
    NwbDataset data;
    bool is_gzip;
    Gzip gzip;
    size_t first; /* of the rows in hand */
    size_t count;
    size_t capacity;
    unsigned char *tiles; /* of those rows, one after another */
    unsigned char *rows;
} ChunkStore;

/* Reads to where chunks end, so that each is unpacked once, and only those with chosen channels. */
static bool read_tiles(ChunkStore *self, const Track *track, size_t first, size_t count,
                       Error *err) {
    const NwbDataset *data = &self->data;
    const size_t bytes = self->is_gzip ? parallel_threads() * BYTES_PER_THREAD : BLOCK_BYTES;
    const size_t least = first + track_rows_in_step(track, size_min(bytes, MOST_BYTES / 2));
    const size_t end = least + (data->chunk_rows - least % data->chunk_rows) % data->chunk_rows;
    self->first = first;
    self->count = size_min(size_min(count, end - first), track_rows_in_step(track, MOST_BYTES));
    RESERVE(self->tiles, self->capacity, self->count * signal_row_size(&track->stored));
    OWNED bool *wanted = NEW(bool, data->columns);
    for (size_t i = 0; i < track->stream->signal.channel_count; i++) {
        wanted[track->picks[i] - track->picks[i] % data->chunk_columns] = true;
    }
    const SampleType type = track->stored.type;
    OWNED ChunkColumn *tiles = NEW(ChunkColumn, data->columns);
    size_t tile_count = 0;
    for (size_t c = 0; c < data->columns; c++) {
        const Slab slab = {first, self->count, c, size_min(data->chunk_columns, data->columns - c)};
        tiles[tile_count] = (ChunkColumn){slab, self->tiles + c * self->count * sample_size(type)};
        tile_count += wanted[c];
    }
    const bool read = self->is_gzip && gzip_read(self->gzip, data, tiles, tile_count);
    for (size_t i = 0; !read && i < tile_count; i++) {
        if (!dataset_read(data, type, tiles[i].slab, tiles[i].samples, err)) {
            return FAIL_WITHIN(err, "%s", self->file_name);
        }
    }
    return true;
}

/* `row` counts from the first in hand. */
static void join_tiles(ChunkStore *self, size_t size, size_t row, size_t count) {
    const NwbDataset *data = &self->data;
    OWNED const unsigned char **planes = NEW(const unsigned char *, data->columns);
    for (size_t c = 0; c < data->columns; c += data->chunk_columns) {
        const size_t width = size * size_min(data->chunk_columns, data->columns - c);
        planes[c] = self->tiles + c * self->count * size + row * width;
        for (size_t i = 0; data->chunk_columns > 1 && i < count; i++) {
            memcpy(self->rows + (i * data->columns + c) * size, planes[c] + i * width, width);
        }
    }
    if (data->chunk_columns == 1) {
        planar_to_rows(planes, data->columns, count, size, self->rows);
    }
}

static bool offer(Store *store, Track *track, size_t first, size_t count, Error *err) {
    ChunkStore *self = (ChunkStore *)store;
    if (first >= self->first + self->count && !read_tiles(self, track, first, count, err)) {
        return false;
    }
    const size_t step = track_rows_in_step(track, BLOCK_BYTES);
    count = size_min(size_min(count, step), self->first + self->count - first);
    RESIZE(self->rows, step * signal_row_size(&track->stored));
    join_tiles(self, sample_size(track->stored.type), first - self->first, count);
    track_offer_stored(track, self->rows, count);
    return true;
}

static void release(Store *store) {
    ChunkStore *self = (ChunkStore *)store;
    dataset_close(&self->data);
    free(self->tiles);
    free(self->rows);
}

Store *nwb_store_new(NwbDataset *data, Element element, const Input *input, size_t *rows) {
    const off_t offset = dataset_offset(data, input->name);
    if (offset >= 0) {
        Store *store = array_store_new((ArrayLayout){element, data->columns, false});
        *rows = array_store_add(store, input, offset, *rows);
        return store;
    }
    ChunkStore *self = NEW(ChunkStore, 1);
    *self = (ChunkStore){
        .store = {.offer = offer, .release = release}, .file_name = input->name, .data = *data};
    self->is_gzip = gzip_suits(data, element_sample_type(element), MOST_BYTES / 2, &self->gzip);
    *data = (NwbDataset){0};
    return &self->store;
}
