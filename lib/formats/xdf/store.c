#include "formats/xdf/store.h"

#include "base/memory.h"
#include "formats/xdf/chunks.h"

enum { LANDMARK_SPACING = 1 << 20 }; /* bytes */

/* A place from which reading can start. */
typedef struct {
    off_t offset;
    size_t row;
} Landmark;

typedef struct {
    Store store;
    uint32_t stream;
    Element element;
    size_t landmark_count;
    size_t landmark_capacity;
    Landmark *landmarks;
    size_t landmarks_passed;
    Chunks chunks;
    size_t row; /* the next that the chunks give */
    unsigned char *rows;
} XdfStore;

static const unsigned char *next_row(XdfStore *self, size_t size, Error *err) {
    Chunks *chunks = &self->chunks;
    double stamp;
    const unsigned char *row;
    while (chunks->stream != self->stream ||
           (row = chunks_take_row(chunks, size, &stamp)) == NULL) {
        if (!chunks_next(chunks, err)) {
            return NULL;
        }
        if (chunks->tag == CHUNK_END) {
            error_set(err, ERROR_DATA, "%s changed while it was read", chunks->input->name);
            return NULL;
        }
    }
    self->row++;
    return row;
}

static void approach(XdfStore *self, size_t row) {
    for (; self->landmarks_passed < self->landmark_count; self->landmarks_passed++) {
        const Landmark *landmark = &self->landmarks[self->landmarks_passed];
        if (landmark->row > row) {
            return;
        }
        if (landmark->row > self->row) {
            chunks_seek(&self->chunks, landmark->offset);
            self->row = landmark->row;
        }
    }
}

static bool offer(Store *store, Track *track, size_t first, size_t count, Error *err) {
    XdfStore *self = (XdfStore *)store;
    const size_t size = track->stored.channel_count * self->element.size;
    count = size_min(count, track_rows_in_step(track, BLOCK_BYTES));
    RESIZE(self->rows, count * signal_row_size(&track->stored));
    for (approach(self, first); self->row < first + count;) {
        const size_t number = self->row;
        const unsigned char *row = next_row(self, size, err);
        if (row == NULL) {
            return false;
        }
        if (number >= first) {
            memcpy(self->rows + (number - first) * size, row, size);
        }
    }
    elements_to_samples(self->element, self->rows, count * track->stored.channel_count);
    track_offer_stored(track, self->rows, count);
    return true;
}

static void release(Store *store) {
    XdfStore *self = (XdfStore *)store;
    chunks_free(&self->chunks);
    free(self->landmarks);
    free(self->rows);
}

Store *xdf_store_new(const Input *input, uint32_t stream, Element element) {
    XdfStore *self = NEW(XdfStore, 1);
    self->store = (Store){.offer = offer, .release = release};
    self->stream = stream;
    self->element = element;
    self->chunks = chunks_start(input);
    return &self->store;
}

void xdf_store_note_chunk(Store *store, off_t offset, size_t row) {
    XdfStore *self = (XdfStore *)store;
    const size_t count = self->landmark_count;
    if (count == 0 || offset - self->landmarks[count - 1].offset >= LANDMARK_SPACING) {
        RESERVE(self->landmarks, self->landmark_capacity, count + 1);
        self->landmarks[self->landmark_count++] = (Landmark){offset, row};
    }
}
