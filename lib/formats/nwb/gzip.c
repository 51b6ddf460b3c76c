#include "formats/nwb/gzip.h"

#include "base/parallel.h"
#include "base/scalar.h"

#include <libdeflate.h>

typedef struct {
    const ChunkColumn *tile;
    size_t first_row;
    unsigned char *packed;
    size_t size;
    bool unpacked;
} Chunk;

typedef struct {
    Gzip gzip;
    size_t chunk_rows;
    size_t chunk_bytes;
    size_t count;
    size_t capacity;
    Chunk *chunks;
} Load;

static bool has_filter(hid_t properties, int place, H5Z_filter_t filter) {
    return hdf5.H5Pget_filter2(properties, (unsigned)place, NULL, NULL, NULL, 0, NULL, NULL) ==
           filter;
}

bool gzip_suits(const NwbDataset *data, SampleType type, size_t most_bytes, Gzip *gzip) {
    HDF5_OWNED hid_t properties = hdf5.H5Dget_create_plist(data->id);
    hsize_t chunk[] = {1, 1};
    const int filters = hdf5.H5Pget_nfilters(properties);
    const bool shuffled = filters == 2 && has_filter(properties, 0, H5Z_FILTER_SHUFFLE);
    if (filters != 1 + shuffled || !has_filter(properties, shuffled, H5Z_FILTER_DEFLATE) ||
        hdf5.H5Tequal(data->type, hdf5_sample_type(type)) <= 0 ||
        hdf5.H5Pget_chunk(properties, COUNT_OF(chunk), chunk) != data->rank) {
        return false;
    }
    *gzip = (Gzip){sample_size(type), chunk[1], shuffled};
    const size_t row_size = divide_up(data->columns, chunk[1]) * chunk[1] * gzip->sample_size;
    return chunk[0] <= most_bytes / row_size;
}

static bool fetch(Load *load, const NwbDataset *data, const ChunkColumn *tile, size_t first_row) {
    const hsize_t corner[] = {first_row, tile->slab.first_column};
    hsize_t size;
    /* Packing adds a little to what it cannot shrink, and never this much. */
    if (hdf5.H5Dget_chunk_storage_size(data->id, corner, &size) < 0 || size == 0 ||
        size > 2 * load->chunk_bytes + 64) {
        return false;
    }
    RESERVE(load->chunks, load->capacity, load->count + 1);
    Chunk *chunk = &load->chunks[load->count++];
    *chunk = (Chunk){tile, first_row, .size = size};
    RESIZE(chunk->packed, size);
    uint32_t skipped;
    return hdf5.H5Dread_chunk(data->id, H5P_DEFAULT, corner, &skipped, chunk->packed) >= 0 &&
           skipped == 0;
}

/* A shuffled chunk has the first byte of every sample, then the second of every one, and so on. */
static void copy_row(const Load *load, const unsigned char *chunk, size_t row, size_t columns,
                     unsigned char *out) {
    const size_t size = load->gzip.sample_size;
    const size_t first = row * load->gzip.chunk_width;
    if (!load->gzip.shuffled) {
        memcpy(out, chunk + first * size, columns * size);
        return;
    }
    for (size_t byte = 0; byte < size; byte++) {
        const unsigned char *plane = chunk + byte * (load->chunk_bytes / size) + first;
        for (size_t c = 0; c < columns; c++) {
            out[c * size + byte] = plane[c];
        }
    }
}

static void unpack(void *context, size_t index) {
    const Load *load = context;
    Chunk *chunk = &load->chunks[index];
    OWNED unsigned char *bytes = NULL;
    RESIZE(bytes, load->chunk_bytes);
    struct libdeflate_decompressor *unpacker = libdeflate_alloc_decompressor();
    chunk->unpacked = unpacker != NULL &&
                      libdeflate_zlib_decompress(unpacker, chunk->packed, chunk->size, bytes,
                                                 load->chunk_bytes, NULL) == LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(unpacker);
    const Slab slab = chunk->tile->slab;
    const size_t row_size = slab.columns * load->gzip.sample_size;
    const size_t end = size_min(chunk->first_row + load->chunk_rows, slab.first_row + slab.rows);
    for (size_t row = size_max(chunk->first_row, slab.first_row); chunk->unpacked && row < end;
         row++) {
        copy_row(load, bytes, row - chunk->first_row, slab.columns,
                 chunk->tile->samples + (row - slab.first_row) * row_size);
    }
}

bool gzip_read(Gzip gzip, const NwbDataset *data, const ChunkColumn *tiles, size_t count) {
    const size_t step = data->chunk_rows;
    Load load = {gzip, step, .chunk_bytes = step * gzip.chunk_width * gzip.sample_size};
    bool ok = true;
    for (const ChunkColumn *tile = tiles; tile < tiles + count; tile++) {
        const Slab slab = tile->slab;
        for (size_t row = slab.first_row / step * step; ok && row < slab.first_row + slab.rows;
             row += step) {
            ok = fetch(&load, data, tile, row);
        }
    }
    parallel_for(ok ? load.count : 0, unpack, &load);
    for (size_t i = 0; i < load.count; i++) {
        ok = ok && load.chunks[i].unpacked;
        free(load.chunks[i].packed);
    }
    free(load.chunks);
    return ok;
}
