#include "dsp/iir.h"

#include "base/memory.h"
#include "dsp/cascade.h"
#include "dsp/grid.h"
#include "dsp/line_cascade.h"

#include <string.h>

/* Fewer channels than this are filtered one by one. */
enum { FEWEST_SIDE_BY_SIDE = 4 };

/* The filter in one direction. */
typedef struct {
    Cascade *cascade;                        /* either this, */
    LineCascade *lines[FEWEST_SIDE_BY_SIDE]; /* or one of these for each channel that is filtered */
} Pass;

/* Rows of the output's type that have been filtered forwards. Untouched room takes no memory. */
typedef struct {
    char *rows;
    size_t count;
} Tile;

typedef struct {
    Transform transform;
    Layout in;
    size_t chunk;
    double *grid;
    Pass forward;
    Batch batch;

    /* Only for zero phase: */
    Pass backward;
    size_t lookahead;
    Tile older; /* these two await the backward pass */
    Tile newer;
    size_t finished; /* rows that are ready to leave, and lie where the newer tile will grow */
    bool ending;     /* both tiles are finished too */
} Iir;

static Pass pass_new(const Sections *sections, size_t channel_count, const bool *bypass) {
    Pass pass = {0};
    if (channel_count >= FEWEST_SIDE_BY_SIDE) {
        pass.cascade = cascade_new(sections, channel_count, bypass);
    }
    for (size_t c = 0; !pass.cascade && c < channel_count; c++) {
        pass.lines[c] = bypass && bypass[c] ? NULL : line_cascade_new(sections);
    }
    return pass;
}

static void pass_restart(const Pass *pass) {
    if (pass->cascade) {
        cascade_restart(pass->cascade);
    }
    for (size_t c = 0; c < COUNT_OF(pass->lines); c++) {
        if (pass->lines[c]) {
            line_cascade_restart(pass->lines[c]);
        }
    }
}

static void pass_free(Pass *pass) {
    if (pass->cascade) {
        cascade_free(pass->cascade);
    }
    for (size_t c = 0; c < COUNT_OF(pass->lines); c++) {
        line_cascade_free(pass->lines[c]);
    }
}

VECTORISED static void reverse(double *values, size_t count) {
    for (; count >= (size_t)2 * DOUBLE_LANES;
         values += DOUBLE_LANES, count -= (size_t)2 * DOUBLE_LANES) {
        Doubles *last = (Doubles *)(values + count) - 1;
        Doubles first = *(Doubles *)values;
        *(Doubles *)values = __builtin_shufflevector(*last, *last, 3, 2, 1, 0);
        *last = __builtin_shufflevector(first, first, 3, 2, 1, 0);
    }
    for (double *end = values + count; end - values > 1; values++, end--) {
        double swapped = *values;
        *values = end[-1];
        end[-1] = swapped;
    }
}

/* Filters from one row to a chunk of them. `out` may be where they lie, or NULL. */
static void filter_chunk(Iir *self, const Pass *pass, Rows rows, void *out) {
    bool backward = pass == &self->backward;
    Layout layout = backward ? self->batch.layout : self->in;
    if (pass->cascade) {
        ptrdiff_t width = (ptrdiff_t)grid_width(layout.channel_count);
        double *first = self->grid + (backward ? (ptrdiff_t)(rows.count - 1) * width : 0);
        grid_load(self->grid, layout, rows);
        cascade_run(pass->cascade, first, out ? first : NULL, rows.count,
                    backward ? -width : width);
        grid_store(self->grid, out ? rows.count : 0, self->batch.layout, out);
        return;
    }
    for (size_t c = 0; c < layout.channel_count; c++) {
        size_t turned = backward ? rows.count : 1;
        line_load(self->grid, layout, rows, c);
        if (pass->lines[c]) {
            reverse(self->grid, turned);
            line_cascade_run(pass->lines[c], self->grid, rows.count);
            reverse(self->grid, turned);
        }
        if (out) {
            line_store(self->grid, rows.count, self->batch.layout, c, out);
        }
    }
}

static Rows run_causal(Transform *transform, Rows rows) {
    Iir *self = (Iir *)transform;
    for (size_t first = 0; first < rows.count; first += self->chunk) {
        Rows part = rows_part(rows, self->in, first, self->chunk);
        filter_chunk(self, &self->forward, part, batch_extend(&self->batch, part.count));
    }
    return batch_take(&self->batch);
}

static Rows finish_causal(Transform *transform) {
    pass_restart(&((Iir *)transform)->forward);
    return (Rows){0};
}

static char *tile_row(const Iir *self, const Tile *tile, size_t row) {
    return tile->rows + row * layout_row_size(self->batch.layout);
}

static void filter_backward(Iir *self, const Tile *tile, bool keep) {
    for (size_t end = tile->count, count; end > 0; end -= count) {
        count = size_min(self->chunk, end);
        char *rows = tile_row(self, tile, end - count);
        filter_chunk(self, &self->backward, (Rows){rows, count}, keep ? rows : NULL);
    }
}

/* Finishes the older tile and, at the end of a stretch, the newer one too. */
static void turn_back(Iir *self, bool at_end) {
    if (self->older.count > 0 || at_end) {
        pass_restart(&self->backward);
        filter_backward(self, &self->newer, at_end);
        filter_backward(self, &self->older, true);
    }
}

/* Takes at most `most` of the finished rows. */
static Rows take_finished(Iir *self, size_t most) {
    Rows rows = {tile_row(self, &self->newer, self->lookahead - self->finished),
                 size_min(most, self->finished)};
    self->finished -= rows.count;
    return rows;
}

/* A row leaves for each that arrives. Whole tiles at once would overfill a pipe, and the next stage
 * would work in turn with this one instead of beside it. */
static Rows run_zero_phase(Transform *transform, Rows rows) {
    Iir *self = (Iir *)transform;
    for (size_t first = 0; first < rows.count;) {
        size_t room = self->lookahead - self->newer.count;
        Rows part = rows_part(rows, self->in, first, size_min(self->chunk, room));
        Rows leaving = take_finished(self, part.count);
        memcpy(batch_extend(&self->batch, leaving.count), leaving.samples,
               leaving.count * layout_row_size(self->batch.layout));
        filter_chunk(self, &self->forward, part, tile_row(self, &self->newer, self->newer.count));
        self->newer.count += part.count;
        first += part.count;
        if (part.count == room) {
            turn_back(self, false);
            Tile emptied = {self->older.rows};
            self->finished = self->older.count;
            self->older = self->newer;
            self->newer = emptied;
        }
    }
    return batch_take(&self->batch);
}

/* The rows leave from where they lie: those that were finished, and then each tile. */
static Rows finish_zero_phase(Transform *transform) {
    Iir *self = (Iir *)transform;
    if (self->finished > 0) {
        return take_finished(self, SIZE_MAX);
    }
    if (!self->ending) {
        turn_back(self, true);
    }
    Tile *tile = self->older.count > 0 ? &self->older : &self->newer;
    Rows rows = {tile->rows, tile->count};
    tile->count = 0;
    self->ending = rows.count > 0;
    pass_restart(&self->forward);
    return rows;
}

static void release(Transform *transform) {
    Iir *self = (Iir *)transform;
    pass_free(&self->forward);
    pass_free(&self->backward);
    free(self->grid);
    free(self->older.rows);
    free(self->newer.rows);
    buffer_free(&self->batch.buffer);
    free(self);
}

Transform *iir_new(Layout layout, const Sections *sections, const bool *bypass) {
    Iir *self = NEW(Iir, 1);
    self->transform = (Transform){run_causal, finish_causal, release, layout_output_type(layout)};
    self->in = layout;
    self->batch.layout = (Layout){self->transform.type, layout.channel_count};
    self->chunk = grid_chunk(layout.channel_count);
    self->grid = NEW_ALIGNED(double, self->chunk *grid_width(layout.channel_count));
    self->forward = pass_new(sections, layout.channel_count, bypass);
    return &self->transform;
}

Transform *iir_new_zero_phase(Layout layout, const Sections *sections, const bool *bypass,
                              size_t lookahead) {
    Iir *self = (Iir *)iir_new(layout, sections, bypass);
    self->transform.run = run_zero_phase;
    self->transform.finish = finish_zero_phase;
    self->backward = pass_new(sections, layout.channel_count, bypass);
    self->lookahead = lookahead;
    self->older.rows = memory_aligned(lookahead, layout_row_size(self->batch.layout));
    self->newer.rows = memory_aligned(lookahead, layout_row_size(self->batch.layout));
    return &self->transform;
}
