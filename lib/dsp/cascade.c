#include "dsp/cascade.h"

#include "base/memory.h"
#include "dsp/grid.h"

#include <float.h>
#include <string.h>
#if defined(__SSE2__)
#include <xmmintrin.h>
#endif

/* A tile goes through one section after another, so that each keeps its state in registers. It is
 * wide enough to hide the latency of the recursion. */
enum { TILE_ROWS = 32, TILE_VECTORS = 4 };
typedef Doubles TileRow[TILE_VECTORS];

/* The state of four channels. */
typedef struct {
    Doubles level; /* NaN until the first finite sample */
    Doubles held;  /* the last finite sample, less the level */
    Longs bypass;
    bool any_bypass;
} __attribute__((aligned(sizeof(Doubles)))) Lanes;

/* The state of one section across a tile. */
typedef struct {
    TileRow first;
    TileRow second;
} Delays;

struct Cascade {
    TileRow tile[TILE_ROWS];
    Sections sections;
    double offset_gain;
    size_t vector_count;
    Lanes *lanes;
    size_t delay_count;
    Delays *delays; /* tiles across x sections */
};

/* Four channels over the rows of a tile. */
typedef struct {
    const double *in;
    double *out;
    ptrdiff_t count;
    ptrdiff_t stride;
} Run;

bool sections_pass_offset(const Sections *sections) {
    return cabs(sections_response(sections, 0)) > 0.5;
}

Cascade *cascade_new(const Sections *sections, size_t channel_count, const bool *bypass) {
    Cascade *self = NEW_ALIGNED(Cascade, 1);
    self->sections = (Sections){sections->count, NEW(Section, sections->count)};
    memcpy(self->sections.items, sections->items, sections->count * sizeof(Section));
    self->offset_gain = sections_pass_offset(sections);
    self->vector_count = grid_width(channel_count) / DOUBLE_LANES;
    self->lanes = NEW_ALIGNED(Lanes, self->vector_count);
    self->delay_count = divide_up(self->vector_count, TILE_VECTORS) * sections->count;
    self->delays = NEW_ALIGNED(Delays, self->delay_count);
    for (size_t c = 0; bypass && c < channel_count; c++) {
        self->lanes[c / DOUBLE_LANES].bypass[c % DOUBLE_LANES] = bypass[c] ? -1 : 0;
        self->lanes[c / DOUBLE_LANES].any_bypass |= bypass[c];
    }
    cascade_restart(self);
    return self;
}

void cascade_restart(Cascade *cascade) {
    for (size_t v = 0; v < cascade->vector_count; v++) {
        cascade->lanes[v].held = (Doubles){0};
        cascade->lanes[v].level = cascade->lanes[v].held + NAN;
    }
    memset(cascade->delays, 0, cascade->delay_count * sizeof(Delays));
}

void cascade_free(Cascade *cascade) {
    sections_free(&cascade->sections);
    free(cascade->lanes);
    free(cascade->delays);
    free(cascade);
}

VECTOR_INLINE Doubles input_at(Run run, ptrdiff_t row) {
    return *(const Doubles *)(run.in + row * run.stride);
}

VECTOR_INLINE Longs is_finite(Doubles x) {
    return doubles_magnitude(x) <= FLT_MAX;
}

/* The usual case. False, with nothing changed but the tile, if a sample or a level is in doubt. */
VECTOR_INLINE bool admit_plainly(Lanes *lanes, Run run, TileRow *tile, size_t column) {
    const Doubles level = lanes->level;
    Longs sound = ~(Longs){0};
    for (ptrdiff_t i = 0; i < run.count; i++) {
        Doubles x = input_at(run, i) - level;
        tile[i][column] = x;
        sound &= doubles_magnitude(x) < FLT_MAX / 2;
        __builtin_prefetch(run.in + (i + TILE_ROWS) * run.stride);
    }
    bool plain = sound[0] & sound[1] & sound[2] & sound[3];
    if (plain) {
        lanes->held = tile[run.count - 1][column];
    }
    return plain;
}

VECTOR_INLINE void admit_warily(Lanes *lanes, Run run, TileRow *tile, size_t column) {
    for (ptrdiff_t i = 0; i < run.count; i++) {
        Doubles x = input_at(run, i);
        Doubles zero_or_nan = (Doubles)~is_finite(x);
        Doubles offered = doubles_select(doubles_magnitude(x) <= MAX_LEVEL, x, zero_or_nan);
        lanes->level = doubles_select(lanes->level <= MAX_LEVEL, lanes->level, offered);
        lanes->held = doubles_select(is_finite(x), x - lanes->level, lanes->held);
        tile[i][column] = lanes->held;
    }
}

/* Transposed direct form II. */
VECTOR_INLINE void pass_section(Section section, Delays *delays, TileRow *tile, ptrdiff_t count) {
    Doubles first[TILE_VECTORS];
    Doubles second[TILE_VECTORS];
#pragma GCC unroll 4
    for (size_t v = 0; v < TILE_VECTORS; v++) {
        first[v] = delays->first[v];
        second[v] = delays->second[v];
    }
    for (ptrdiff_t i = 0; i < count; i++) {
#pragma GCC unroll 4
        for (size_t v = 0; v < TILE_VECTORS; v++) {
            Doubles x = tile[i][v];
            Doubles y = section.b0 * x + first[v];
            first[v] = section.b1 * x + second[v] - section.a1 * y;
            second[v] = section.b2 * x - section.a2 * y;
            tile[i][v] = y;
        }
    }
#pragma GCC unroll 4
    for (size_t v = 0; v < TILE_VECTORS; v++) {
        delays->first[v] = first[v];
        delays->second[v] = second[v];
    }
}

VECTOR_INLINE void release(const Cascade *self, const Lanes *lanes, bool plain, Run run,
                           size_t column) {
    const Doubles offset = self->offset_gain * lanes->level;
    if (plain && !lanes->any_bypass) {
        for (ptrdiff_t i = 0; i < run.count; i++) {
            *(Doubles *)(run.out + i * run.stride) = self->tile[i][column] + offset;
        }
        return;
    }
    for (ptrdiff_t i = 0; i < run.count; i++) {
        Doubles x = input_at(run, i);
        Doubles y = doubles_select(is_finite(x), self->tile[i][column] + offset, offset * NAN);
        *(Doubles *)(run.out + i * run.stride) = doubles_select(lanes->bypass, x, y);
    }
}

VECTOR_INLINE Run run_of_vector(Run run, size_t vector) {
    run.in += vector * DOUBLE_LANES;
    run.out = run.out ? run.out + vector * DOUBLE_LANES : NULL;
    return run;
}

VECTORISED static void run_tiles(Cascade *self, Run rows) {
    Delays *delays = self->delays;
    for (size_t first = 0; first < self->vector_count; first += TILE_VECTORS) {
        size_t width = size_min(TILE_VECTORS, self->vector_count - first);
        Lanes *lanes = self->lanes + first;
        bool plain[TILE_VECTORS] = {false};
        for (size_t v = 0; v < width; v++) {
            plain[v] = admit_plainly(&lanes[v], run_of_vector(rows, first + v), self->tile, v);
            if (!plain[v]) {
                admit_warily(&lanes[v], run_of_vector(rows, first + v), self->tile, v);
            }
        }
        for (size_t i = 0; i < self->sections.count; i++) {
            pass_section(self->sections.items[i], delays++, self->tile, rows.count);
        }
        for (size_t v = 0; rows.out && v < width; v++) {
            release(self, &lanes[v], plain[v], run_of_vector(rows, first + v), v);
        }
    }
}

#if defined(__SSE2__)
unsigned subnormals_flush(void) {
    unsigned mode = _MM_GET_FLUSH_ZERO_MODE();
    _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
    return mode;
}

void subnormals_restore(const unsigned *mode) {
    _MM_SET_FLUSH_ZERO_MODE(*mode);
}
#else
unsigned subnormals_flush(void) {
    return 0;
}

void subnormals_restore(const unsigned *mode) {
    (void)mode;
}
#endif

void cascade_run(Cascade *cascade, const double *in, double *out, size_t count, ptrdiff_t stride) {
    unsigned mode = subnormals_flush();
    for (size_t first = 0; first < count; first += TILE_ROWS) {
        ptrdiff_t at = (ptrdiff_t)first * stride;
        ptrdiff_t rows = (ptrdiff_t)size_min(TILE_ROWS, count - first);
        run_tiles(cascade, (Run){in + at, out ? out + at : NULL, rows, stride});
    }
    subnormals_restore(&mode);
}
