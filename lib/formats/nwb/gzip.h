/* Chunks that gzip has packed, as in most published NWB files. HDF5 unpacks them with zlib on one
 * thread; here libdeflate does, on all. */
#pragma once

#include "formats/nwb/data.h"

typedef struct {
    size_t sample_size;
    size_t chunk_width; /* in samples, which may be more than the dataset has columns */
    bool shuffled;
} Gzip;

/* False unless the samples are of just this type, gzip is their only filter besides shuffling, and
 * a row of chunks is under `most_bytes`. */
bool gzip_suits(const NwbDataset *data, SampleType type, size_t most_bytes, Gzip *gzip);

/* Some rows of one column of chunks, and where they go. */
typedef struct {
    Slab slab;
    unsigned char *samples;
} ChunkColumn;

/* False if a chunk is damaged or has skipped a filter. HDF5 can then tell which. */
bool gzip_read(Gzip gzip, const NwbDataset *data, const ChunkColumn *tiles, size_t count);
