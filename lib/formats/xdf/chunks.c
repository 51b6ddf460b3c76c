#include "formats/xdf/chunks.h"

#include "base/interrupt.h"
#include "base/memory.h"
#include "base/scalar.h"
#include "formats/fields.h"

enum { SIGNATURE_BYTES = 4, LEAST_READ = 4 << 10, MOST_READ = 256 << 10 };

Chunks chunks_start(const Input *input) {
    return (Chunks){.input = input, .at = SIGNATURE_BYTES, .end = SIGNATURE_BYTES};
}

void chunks_seek(Chunks *chunks, off_t offset) {
    chunks->at = chunks->end = chunks->window_start = chunks->window_end = offset;
    chunks->samples_left = 0;
}

/* Reads ahead as far as the chunk goes, but only a little while it may be one to pass over. */
bool chunks_load(Chunks *chunks, size_t size) {
    const size_t rest = (size_t)(chunks->input->size - chunks->at);
    const size_t content = chunks->samples_left > 0 ? (size_t)(chunks->end - chunks->at) : 0;
    size = size_min(rest, size_max(size, size_min(MOST_READ, content + LEAST_READ)));
    RESERVE(chunks->window, chunks->capacity, size);
    chunks->failed = chunks->failed || !input_read_at(chunks->input, chunks->at, chunks->window,
                                                      size, &chunks->error);
    chunks->window_start = chunks->at;
    chunks->window_end = chunks->at + (chunks->failed ? 0 : (off_t)size);
    return !chunks->failed;
}

bool chunks_take_count(Chunks *chunks, size_t *count) {
    const unsigned char *bytes = chunks_take(chunks, 1);
    const size_t width = bytes != NULL ? *bytes : 0;
    bytes = width == 1 || width == 4 || width == 8 ? chunks_take(chunks, width) : NULL;
    if (bytes != NULL) {
        *count = width == 1 ? *bytes : width == 4 ? field_u32(bytes) : (size_t)field_u64(bytes);
    }
    return bytes != NULL;
}

/* A chunk is its size, its tag and, if it belongs to a stream, that stream's number. */
static bool read_head(Chunks *chunks) {
    size_t size;
    if (!chunks_take_count(chunks, &size)) {
        return false;
    }
    const bool cut = size > (size_t)(chunks->end - chunks->at);
    chunks->end = cut ? chunks->end : chunks->at + (off_t)size;
    const unsigned char *bytes = chunks_take(chunks, sizeof(uint16_t));
    chunks->tag = bytes != NULL ? field_u16(bytes) : CHUNK_END;
    if (chunks->tag == CHUNK_END || (cut && chunks->tag != CHUNK_SAMPLES)) {
        return false;
    }
    if (chunks->tag == CHUNK_FILE_HEADER || chunks->tag > CHUNK_CLOCK_OFFSET) {
        return true;
    }
    bytes = chunks_take(chunks, sizeof(uint32_t));
    chunks->stream = bytes != NULL ? field_u32(bytes) : 0;
    return bytes != NULL &&
           (chunks->tag != CHUNK_SAMPLES || chunks_take_count(chunks, &chunks->samples_left));
}

static void pass_damage(Chunks *chunks) {
    static const unsigned char boundary[] = {0x43, 0xa5, 0x46, 0xdc, 0xcb, 0xf5, 0x41, 0x0f,
                                             0xb3, 0x0e, 0xd5, 0x46, 0x73, 0x83, 0xcb, 0xe4};
    const off_t size = chunks->input->size;
    for (chunks->at = chunks->start + 1; size - chunks->at >= (off_t)sizeof boundary;
         chunks->at = chunks->window_end - (off_t)(sizeof boundary - 1)) {
        if (!chunks_load(chunks, LEAST_READ)) {
            break;
        }
        const unsigned char *found = memmem(
            chunks->window, (size_t)(chunks->window_end - chunks->at), boundary, sizeof boundary);
        if (found != NULL) {
            chunks->end = chunks->at + (found - chunks->window) + (off_t)sizeof boundary;
            return;
        }
    }
    chunks->end = size;
}

void chunks_warn_of_damage(const Chunks *chunks) {
    input_warn(chunks->input, "it is damaged or cut short, and what cannot be read is left out");
}

bool chunks_next(Chunks *chunks, Error *err) {
    if (interrupt_requested()) {
        return FAIL(err, "interrupted");
    }
    while (!chunks->failed) {
        chunks->start = chunks->at = chunks->end;
        chunks->end = chunks->input->size;
        chunks->tag = CHUNK_END;
        chunks->samples_left = 0;
        if (chunks->start == chunks->end || read_head(chunks)) {
            return true;
        }
        if (!chunks->failed) {
            chunks_warn_of_damage(chunks);
            pass_damage(chunks);
        }
    }
    *err = chunks->error;
    return false;
}

void chunks_free(Chunks *chunks) {
    free(chunks->window);
}
