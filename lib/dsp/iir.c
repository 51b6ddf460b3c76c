#include "dsp/iir.h"

#include "base/memory.h"
#include "dsp/cascade.h"
#include "dsp/grid.h"

/* Rows that have been filtered forwards. */
typedef struct {
    double *grid;
    size_t count;
} Tile;

typedef struct {
    Transform transform;
    Layout in;
    size_t width;
    size_t chunk;
    Cascade *forward;
    Cascade *backward; /* NULL when causal */
    size_t lookahead;
    Tile older; /* these two await the backward pass; a causal filter has only the newer */
    Tile newer;
    size_t finished; /* rows that are ready to leave, and lie where the newer tile will grow */
    Batch batch;
} Iir;

static void filter_forward(Iir *self, Rows rows) {
    double *grid = self->newer.grid + self->newer.count * self->width;
    self->newer.count += rows.count;
    grid_load(grid, self->in, rows);
    cascade_run(self->forward, grid, grid, rows.count, (ptrdiff_t)self->width);
}

static void emit(Iir *self, const double *grid, size_t count) {
    grid_store(grid, count, self->batch.layout, batch_extend(&self->batch, count));
}

static void emit_finished(Iir *self, size_t most) {
    size_t count = size_min(most, self->finished);
    emit(self, self->newer.grid + self->newer.count * self->width, count);
    self->finished -= count;
}

static void emit_tile(Iir *self, Tile *tile) {
    emit(self, tile->grid, tile->count);
    tile->count = 0;
}

static void filter_backward(Iir *self, Tile tile, bool keep) {
    if (tile.count > 0) {
        double *last = tile.grid + (tile.count - 1) * self->width;
        cascade_run(self->backward, last, keep ? last : NULL, tile.count, -(ptrdiff_t)self->width);
    }
}

/* Finishes the older tile and, at the end of a stretch, the newer one too. */
static void turn_back(Iir *self, bool at_end) {
    if (self->older.count > 0 || at_end) {
        cascade_restart(self->backward);
        filter_backward(self, self->newer, at_end);
        filter_backward(self, self->older, true);
    }
}

static void swap_tiles(Iir *self) {
    Tile emptied = {self->older.grid, 0};
    self->finished = self->older.count;
    self->older = self->newer;
    self->newer = emptied;
}

static Rows run_causal(Transform *transform, Rows rows) {
    Iir *self = (Iir *)transform;
    for (size_t first = 0; first < rows.count; first += self->chunk) {
        Rows part = rows_part(rows, self->in, first, self->chunk);
        filter_forward(self, part);
        emit_tile(self, &self->newer);
    }
    return batch_take(&self->batch);
}

/* A row leaves for each that arrives. Whole tiles at once would overfill a pipe, and the next stage
 * would work in turn with this one instead of beside it. */
static Rows run_zero_phase(Transform *transform, Rows rows) {
    Iir *self = (Iir *)transform;
    for (size_t first = 0; first < rows.count;) {
        size_t room = self->lookahead - self->newer.count;
        Rows part = rows_part(rows, self->in, first, size_min(self->chunk, room));
        emit_finished(self, part.count);
        filter_forward(self, part);
        first += part.count;
        if (part.count == room) {
            turn_back(self, false);
            swap_tiles(self);
        }
    }
    return batch_take(&self->batch);
}

static Rows finish(Transform *transform) {
    Iir *self = (Iir *)transform;
    if (self->backward) {
        emit_finished(self, self->finished);
        turn_back(self, true);
        emit_tile(self, &self->older);
        emit_tile(self, &self->newer);
    }
    cascade_restart(self->forward);
    return batch_take(&self->batch);
}

static void release(Transform *transform) {
    Iir *self = (Iir *)transform;
    cascade_free(self->forward);
    if (self->backward) {
        cascade_free(self->backward);
    }
    free(self->older.grid);
    free(self->newer.grid);
    buffer_free(&self->batch.buffer);
    free(self);
}

Transform *iir_new(Layout layout, const Sections *sections, const bool *bypass) {
    Iir *self = NEW(Iir, 1);
    self->transform = (Transform){run_causal, finish, release, layout_output_type(layout)};
    self->in = layout;
    self->batch.layout = (Layout){self->transform.type, layout.channel_count};
    self->width = grid_width(layout.channel_count);
    self->chunk = grid_chunk(layout.channel_count);
    self->forward = cascade_new(sections, layout.channel_count, bypass);
    self->newer.grid = NEW_ALIGNED(double, self->chunk * self->width);
    return &self->transform;
}

Transform *iir_new_zero_phase(Layout layout, const Sections *sections, const bool *bypass,
                              size_t lookahead) {
    Iir *self = (Iir *)iir_new(layout, sections, bypass);
    self->transform.run = run_zero_phase;
    self->backward = cascade_new(sections, layout.channel_count, bypass);
    self->lookahead = lookahead;
    free(self->newer.grid);
    self->older.grid = NEW_ALIGNED(double, lookahead * self->width);
    self->newer.grid = NEW_ALIGNED(double, lookahead * self->width);
    return &self->transform;
}
