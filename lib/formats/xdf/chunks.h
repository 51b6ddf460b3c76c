/* A walk over the chunks of an XDF file, in bounded memory. */
#pragma once

#include "formats/input.h"

#include <string.h>

typedef enum {
    CHUNK_END, /* of the file */
    CHUNK_FILE_HEADER,
    CHUNK_STREAM_HEADER,
    CHUNK_SAMPLES,
    CHUNK_CLOCK_OFFSET,
} ChunkTag;

typedef struct {
    const Input *input;
    off_t start; /* of the current chunk */
    off_t at;    /* the next byte of its content */
    off_t end;   /* of as much of it as the file has */
    unsigned tag;
    uint32_t stream;
    size_t samples_left;

    off_t window_start;
    off_t window_end;
    unsigned char *window;
    size_t capacity;
    bool failed; /* a read has failed, and chunks_next will say so */
    Error error;
} Chunks;

/* Starts at the first chunk. */
Chunks chunks_start(const Input *input);
/* Makes the chunk that starts at `offset` the next. */
void chunks_seek(Chunks *chunks, off_t offset);
/* After damage it warns, and goes on from the next boundary chunk. */
CHECKED bool chunks_next(Chunks *chunks, Error *err);
void chunks_warn_of_damage(const Chunks *chunks);
void chunks_free(Chunks *chunks);

/* For chunks_take. */
bool chunks_load(Chunks *chunks, size_t size);

/* The next bytes of the content, which last until the next call. NULL if it has too few. */
static inline const unsigned char *chunks_take(Chunks *chunks, size_t size) {
    if (size > (size_t)(chunks->end - chunks->at) ||
        (chunks->at + (off_t)size > chunks->window_end && !chunks_load(chunks, size))) {
        return NULL;
    }
    const unsigned char *bytes = chunks->window + (chunks->at - chunks->window_start);
    chunks->at += (off_t)size;
    return bytes;
}

/* A count that starts with its own width. */
bool chunks_take_count(Chunks *chunks, size_t *count);

/* Moves on to the values of the chunk's next sample, and sets `stamp` if the sample has one. */
static inline bool chunks_take_stamp(Chunks *chunks, double *stamp) {
    const unsigned char *width = chunks->samples_left > 0 ? chunks_take(chunks, 1) : NULL;
    if (width == NULL || *width == 0) {
        return width != NULL;
    }
    const unsigned char *bytes =
        *width == sizeof *stamp ? chunks_take(chunks, sizeof *stamp) : NULL;
    if (bytes != NULL) {
        memcpy(stamp, bytes, sizeof *stamp);
    }
    return bytes != NULL;
}

/* The next sample of a stream of numbers. NULL when the chunk has no more that are whole. */
static inline const unsigned char *chunks_take_row(Chunks *chunks, size_t size, double *stamp) {
    const unsigned char *row = chunks_take_stamp(chunks, stamp) ? chunks_take(chunks, size) : NULL;
    chunks->samples_left -= row != NULL;
    return row;
}
