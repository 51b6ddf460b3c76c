#include "dsp/iir.h"

#include "base/memory.h"
#include "dsp/cascade.h"
#include "dsp/grid.h"

#include <string.h>

typedef struct {
    Transform transform;
    Layout in;
    size_t width;
    size_t chunk;
    Cascade *forward;
    Cascade *backward; /* NULL when causal */
    size_t lookahead;
    double *grid;
    size_t held; /* rows of the grid that await the backward pass */
    Batch batch;
} Iir;

static void filter_forward(Iir *self, Rows rows, double *grid) {
    grid_load(grid, self->in, rows);
    cascade_run(self->forward, grid, grid, rows.count, (ptrdiff_t)self->width);
}

static void emit(Iir *self, size_t count) {
    grid_store(self->grid, count, self->batch.layout, batch_extend(&self->batch, count));
}

/* Runs back over all that is held, and emits the first `count` rows. */
static void filter_backward(Iir *self, size_t count) {
    ptrdiff_t stride = -(ptrdiff_t)self->width;
    double *last_emitted = self->grid + (count - 1) * self->width;
    size_t rest = self->held - count;
    cascade_restart(self->backward);
    cascade_run(self->backward, last_emitted + rest * self->width, NULL, rest, stride);
    cascade_run(self->backward, last_emitted, last_emitted, count, stride);
    emit(self, count);
    memmove(self->grid, last_emitted + self->width, rest * self->width * sizeof(double));
    self->held = rest;
}

static Rows run_causal(Transform *transform, Rows rows) {
    Iir *self = (Iir *)transform;
    for (size_t first = 0; first < rows.count; first += self->chunk) {
        Rows part = rows_part(rows, self->in, first, self->chunk);
        filter_forward(self, part, self->grid);
        emit(self, part.count);
    }
    return batch_take(&self->batch);
}

static Rows run_zero_phase(Transform *transform, Rows rows) {
    Iir *self = (Iir *)transform;
    for (size_t first = 0; first < rows.count;) {
        size_t room = 2 * self->lookahead - self->held;
        Rows part = rows_part(rows, self->in, first, size_min(self->chunk, room));
        filter_forward(self, part, self->grid + self->held * self->width);
        self->held += part.count;
        first += part.count;
        if (part.count == room) {
            filter_backward(self, self->lookahead);
        }
    }
    return batch_take(&self->batch);
}

static Rows finish(Transform *transform) {
    Iir *self = (Iir *)transform;
    if (self->held > 0) {
        filter_backward(self, self->held);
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
    free(self->grid);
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
    self->grid = NEW(double, self->chunk * self->width);
    return &self->transform;
}

Transform *iir_new_zero_phase(Layout layout, const Sections *sections, const bool *bypass,
                              size_t lookahead) {
    Iir *self = (Iir *)iir_new(layout, sections, bypass);
    self->transform.run = run_zero_phase;
    self->backward = cascade_new(sections, layout.channel_count, bypass);
    self->lookahead = lookahead;
    free(self->grid);
    self->grid = NEW(double, 2 * lookahead * self->width);
    return &self->transform;
}
