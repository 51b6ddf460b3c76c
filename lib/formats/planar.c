#include "formats/planar.h"

#include "base/simd.h"

#include <string.h>

enum { INT24_BYTES = 3, SHORT_LANES = 8, WORD_LANES = 4 };

typedef int16_t Shorts VECTOR_OF(16);
typedef int32_t Words VECTOR_OF(16);
typedef uint8_t Bytes VECTOR_OF(16);

typedef struct {
    const unsigned char *const *planes;
    size_t channel_count;
    size_t count;
    unsigned char *rows;
} Transposition;

/* Everything outside the first `rows_done` rows of the first `channels_done` channels. */
VECTOR_INLINE void copy_edges(Transposition job, size_t rows_done, size_t channels_done,
                              size_t bytes) {
    const size_t size = bytes == INT24_BYTES ? sizeof(int32_t) : bytes;
    for (size_t c = 0; c < job.channel_count; c++) {
        for (size_t r = c < channels_done ? rows_done : 0; r < job.count; r++) {
            const unsigned char *from = job.planes[c] + r * bytes;
            unsigned char *to = job.rows + (r * job.channel_count + c) * size;
            if (bytes == INT24_BYTES) {
                const int32_t value = from[0] + from[1] * 0x100 + (int8_t)from[2] * 0x10000;
                memcpy(to, &value, sizeof value);
            } else {
                memcpy(to, from, bytes);
            }
        }
    }
}

/* Shuffling a square's two halves together, once for each bit of its side, transposes it. */
VECTOR_INLINE void transpose_shorts(Transposition job, size_t row, size_t channel) {
    Shorts square[SHORT_LANES];
#pragma GCC unroll 8
    for (size_t i = 0; i < SHORT_LANES; i++) {
        square[i] = *(const Shorts *)(job.planes[channel + i] + row * sizeof(int16_t));
    }
#pragma GCC unroll 3
    for (size_t side = 1; side < SHORT_LANES; side *= 2) {
        Shorts mixed[SHORT_LANES];
#pragma GCC unroll 4
        for (size_t i = 0; i < SHORT_LANES / 2; i++) {
            const Shorts a = square[i];
            const Shorts b = square[i + SHORT_LANES / 2];
            mixed[2 * i] = __builtin_shufflevector(a, b, 0, 8, 1, 9, 2, 10, 3, 11);
            mixed[2 * i + 1] = __builtin_shufflevector(a, b, 4, 12, 5, 13, 6, 14, 7, 15);
        }
#pragma GCC unroll 8
        for (size_t i = 0; i < SHORT_LANES; i++) {
            square[i] = mixed[i];
        }
    }
#pragma GCC unroll 8
    for (size_t i = 0; i < SHORT_LANES; i++) {
        *(Shorts *)(job.rows + ((row + i) * job.channel_count + channel) * sizeof(int16_t)) =
            square[i];
    }
}

/* Reads 16 bytes, of which four samples of 3 bytes are only the first 12. */
VECTOR_INLINE Words load_words(const unsigned char *from, size_t bytes) {
    const Bytes raw = *(const Bytes *)from;
    if (bytes != INT24_BYTES) {
        return (Words)raw;
    }
    return (Words)__builtin_shufflevector(raw, raw, 0, 0, 1, 2, 3, 3, 4, 5, 6, 6, 7, 8, 9, 9, 10,
                                          11) >>
           8;
}

VECTOR_INLINE void transpose_words(Transposition job, size_t row, size_t channel, size_t bytes) {
    Words mixed[WORD_LANES];
#pragma GCC unroll 2
    for (size_t i = 0; i < 2; i++) {
        const Words a = load_words(job.planes[channel + i] + row * bytes, bytes);
        const Words b = load_words(job.planes[channel + i + 2] + row * bytes, bytes);
        mixed[2 * i] = __builtin_shufflevector(a, b, 0, 4, 1, 5);
        mixed[2 * i + 1] = __builtin_shufflevector(a, b, 2, 6, 3, 7);
    }
    const size_t row_size = job.channel_count * sizeof(int32_t);
    unsigned char *to = job.rows + row * row_size + channel * sizeof(int32_t);
#pragma GCC unroll 2
    for (size_t i = 0; i < 2; i++, to += 2 * row_size) {
        *(Words *)to = __builtin_shufflevector(mixed[i], mixed[i + 2], 0, 4, 1, 5);
        *(Words *)(to + row_size) = __builtin_shufflevector(mixed[i], mixed[i + 2], 2, 6, 3, 7);
    }
}

VECTOR_INLINE void transpose(Transposition job, size_t bytes) {
    enum { BAND_ROWS = 32 }; /* so that a cache line of each plane is used up while it is at hand */
    const size_t lanes = bytes == sizeof(int16_t) ? SHORT_LANES : WORD_LANES;
    const size_t overread = bytes == INT24_BYTES ? 2 : 0;
    const size_t rows = job.count < overread ? 0 : (job.count - overread) / lanes * lanes;
    const size_t channels = job.channel_count / lanes * lanes;
    for (size_t band = 0; band < rows; band += BAND_ROWS) {
        for (size_t c = 0; c < channels; c += lanes) {
            for (size_t r = band; r < band + BAND_ROWS && r < rows; r += lanes) {
                if (bytes == sizeof(int16_t)) {
                    transpose_shorts(job, r, c);
                } else {
                    transpose_words(job, r, c, bytes);
                }
            }
        }
    }
    copy_edges(job, rows, channels, bytes);
}

VECTORISED void planar_to_rows(const unsigned char *const *planes, size_t channel_count,
                               size_t count, size_t sample_bytes, void *rows) {
    const Transposition job = {planes, channel_count, count, rows};
    if (sample_bytes == sizeof(int16_t)) {
        transpose(job, sizeof(int16_t));
    } else if (sample_bytes == INT24_BYTES) {
        transpose(job, INT24_BYTES);
    } else if (sample_bytes == sizeof(int32_t)) {
        transpose(job, sizeof(int32_t));
    } else {
        copy_edges(job, 0, 0, sizeof(double));
    }
}
