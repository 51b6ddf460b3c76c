#include "formats/array_store.h"

#include "base/memory.h"
#include "formats/planar.h"

/* The rows in one file. */
typedef struct {
    const char *path;
    off_t offset;
    size_t plane_rows; /* from the start of one channel to the next, when planar */
    size_t first;
    size_t count;
} ArrayFile;

/* A run of triggered trials can be thousands of files, so only the one in use is open. */
typedef struct {
    size_t part;
    Input *input;
} Handle;

typedef struct {
    Store store;
    ArrayLayout layout;
    size_t part_count;
    size_t part_capacity;
    ArrayFile *parts;
    Handle offering;
    Handle reading;
    unsigned char *planes;
    unsigned char *rows;
} ArrayStore;

static size_t stored_row_size(const ArrayStore *self) {
    return self->layout.channel_count * self->layout.element.size;
}

/* Opens the file that holds row `first`, and lowers `count` to what it holds. */
static const ArrayFile *open_part(const ArrayStore *self, Handle *handle, size_t first,
                                  size_t *count, Error *err) {
    const ArrayFile *part = &self->parts[handle->part];
    while (first < part->first) {
        part--;
    }
    while (first >= part->first + part->count) {
        part++;
    }
    if (handle->input == NULL || part->path != self->parts[handle->part].path) {
        input_close(handle->input);
        handle->input = input_open(part->path, NULL, err);
    }
    handle->part = (size_t)(part - self->parts);
    *count = size_min(*count, part->first + part->count - first);
    return handle->input != NULL ? part : NULL;
}

static Extent rows_at(const ArrayStore *self, const Handle *handle, size_t first) {
    const ArrayFile *part = &self->parts[handle->part];
    return input_extent(handle->input,
                        part->offset + (off_t)((first - part->first) * stored_row_size(self)));
}

static bool offer_planes(ArrayStore *self, Track *track, const ArrayFile *part, size_t first,
                         size_t count, Error *err) {
    /* Each channel costs a call, so a step takes enough of it to be worth one. */
    enum { BYTES_PER_CALL = 8 << 10, MOST_BYTES = 8 << 20 };
    const Element element = self->layout.element;
    const size_t width = track->stream->signal.channel_count;
    const size_t step = size_min(MOST_BYTES, BYTES_PER_CALL * self->layout.channel_count);
    count = size_min(count, track_rows_in_step(track, step));
    const size_t size = sample_size(track->stored.type);
    /* Planes a power of two apart would compete for the same lines of the cache. */
    const size_t stride = count * size + CACHE_LINE;
    RESIZE(self->planes, width * stride);
    OWNED const unsigned char **planes = NEW(const unsigned char *, width);
    for (size_t c = 0; c < width; c++) {
        unsigned char *plane = self->planes + c * stride;
        const size_t place = track->picks[c] * part->plane_rows + first - part->first;
        const off_t offset = part->offset + (off_t)(place * element.size);
        if (!extent_read(input_extent(self->offering.input, offset), plane, count * element.size,
                         err)) {
            return false;
        }
        elements_to_samples(element, plane, count);
        planes[c] = plane;
    }
    planar_to_rows(planes, width, count, size, RESIZE(self->rows, count * width * size));
    track_offer_chosen(track, self->rows, count);
    return true;
}

static bool offer(Store *store, Track *track, size_t first, size_t count, Error *err) {
    ArrayStore *self = (ArrayStore *)store;
    const ArrayFile *part = open_part(self, &self->offering, first, &count, err);
    if (part == NULL) {
        return false;
    }
    if (self->layout.planar) {
        return offer_planes(self, track, part, first, count, err);
    }
    const Extent extent = rows_at(self, &self->offering, first);
    if (element_is_sample(self->layout.element)) {
        track_offer_extent(track, extent, count);
        return true;
    }
    count = size_min(count, track_rows_in_step(track, BLOCK_BYTES));
    RESIZE(self->rows, count * signal_row_size(&track->stored));
    if (!extent_read(extent, self->rows, count * stored_row_size(self), err)) {
        return false;
    }
    elements_to_samples(self->layout.element, self->rows, count * self->layout.channel_count);
    track_offer_stored(track, self->rows, count);
    return true;
}

static void release(Store *store) {
    ArrayStore *self = (ArrayStore *)store;
    input_close(self->offering.input);
    input_close(self->reading.input);
    free(self->parts);
    free(self->planes);
    free(self->rows);
}

Store *array_store_new(ArrayLayout layout) {
    ArrayStore *self = NEW(ArrayStore, 1);
    self->store = (Store){.offer = offer, .release = release};
    self->layout = layout;
    self->layout.planar = layout.planar && layout.channel_count > 1;
    return &self->store;
}

ArrayLayout array_layout_of_int16(const Track *track) {
    return (ArrayLayout){
        {sizeof(int16_t), ELEMENT_SIGNED, false}, track->stored.channel_count, false};
}

Store *array_store_of_int16(const Track *track) {
    return array_store_new(array_layout_of_int16(track));
}

/* Of a planar array, those that the last channel still has. */
static size_t rows_present(const ArrayStore *self, size_t bytes, size_t promised) {
    const size_t elements = bytes / self->layout.element.size;
    const size_t others = self->layout.channel_count - 1;
    if (!self->layout.planar || promised == ROWS_TO_END) {
        return elements / self->layout.channel_count;
    }
    return promised <= elements / others ? elements - promised * others : 0;
}

size_t array_store_add(Store *store, const Input *input, off_t offset, size_t promised) {
    ArrayStore *self = (ArrayStore *)store;
    const size_t bytes = input->size > offset ? (size_t)(input->size - offset) : 0;
    const size_t row_size = stored_row_size(self);
    const size_t count = size_min(promised, rows_present(self, bytes, promised));
    if (promised != ROWS_TO_END && count < promised) {
        input_warn(input, "it should have %zu samples a channel, and holds %zu", promised, count);
    } else if (promised == ROWS_TO_END && bytes % row_size != 0) {
        input_warn(input, "it ends with %zu bytes of a row of %zu, which are left out",
                   bytes % row_size, row_size);
    }
    const ArrayFile *last = self->part_count > 0 ? &self->parts[self->part_count - 1] : NULL;
    const ArrayFile part = {input_path(input), offset, promised != ROWS_TO_END ? promised : count,
                            last != NULL ? last->first + last->count : 0, count};
    RESERVE(self->parts, self->part_capacity, self->part_count + 1);
    self->parts[self->part_count++] = part;
    return count;
}

bool array_check_width(const Input *input, ArrayLayout layout, size_t rows, Error *err) {
    enum { TELLING_ROWS = 8 }; /* with fewer, a file that was cut short fits too often by chance */
    const size_t size = (size_t)input->size;
    const size_t width = rows >= TELLING_ROWS ? size / layout.element.size / rows : 0;
    return width == 0 || width == layout.channel_count ||
           width * rows * layout.element.size != size ||
           FAIL_IN(input, err,
                   "it is the size of %zu samples of %zu channels, but its header says that there "
                   "are %zu channels",
                   rows, width, layout.channel_count);
}

bool array_store_read(Store *store, size_t first, size_t *count, void *rows, Error *err) {
    ArrayStore *self = (ArrayStore *)store;
    return open_part(self, &self->reading, first, count, err) != NULL &&
           extent_read(rows_at(self, &self->reading, first), rows, *count * stored_row_size(self),
                       err);
}
