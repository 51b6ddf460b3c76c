#include "dsp/cascade.h"

#include "base/memory.h"
#include "dsp/grid.h"

#include <float.h>
#include <string.h>
#if defined(__SSE2__)
#include <xmmintrin.h>
#endif

/* The state of four channels. */
typedef struct {
    Doubles level; /* NaN until the first finite sample */
    Doubles held;  /* the last finite sample, less the level */
    Longs bypass;
} Lanes;

typedef struct {
    Doubles first;
    Doubles second;
} Delays;

struct Cascade {
    Sections sections;
    double offset_gain;
    size_t vector_count;
    Lanes *lanes;
    Delays *delays; /* vector_count x sections */
};

bool sections_pass_offset(const Sections *sections) {
    return cabs(sections_response(sections, 0)) > 0.5;
}

Cascade *cascade_new(const Sections *sections, size_t channel_count, const bool *bypass) {
    Cascade *self = NEW(Cascade, 1);
    self->sections = (Sections){sections->count, NEW(Section, sections->count)};
    memcpy(self->sections.items, sections->items, sections->count * sizeof(Section));
    self->offset_gain = sections_pass_offset(sections);
    self->vector_count = grid_width(channel_count) / DOUBLE_LANES;
    self->lanes = NEW(Lanes, self->vector_count);
    self->delays = NEW(Delays, self->vector_count * sections->count);
    for (size_t c = 0; bypass && c < channel_count; c++) {
        self->lanes[c / DOUBLE_LANES].bypass[c % DOUBLE_LANES] = bypass[c] ? -1 : 0;
    }
    cascade_restart(self);
    return self;
}

void cascade_restart(Cascade *cascade) {
    for (size_t v = 0; v < cascade->vector_count; v++) {
        cascade->lanes[v].held = (Doubles){0};
        cascade->lanes[v].level = cascade->lanes[v].held + NAN;
    }
    memset(cascade->delays, 0, cascade->vector_count * cascade->sections.count * sizeof(Delays));
}

void cascade_free(Cascade *cascade) {
    free(cascade->sections.items);
    free(cascade->lanes);
    free(cascade->delays);
    free(cascade);
}

/* Transposed direct form II. */
VECTOR_INLINE Doubles pass_sections(Sections sections, Delays *delays, Doubles x) {
    for (size_t i = 0; i < sections.count; i++) {
        Section section = sections.items[i];
        Doubles y = section.b0 * x + delays[i].first;
        delays[i].first = section.b1 * x + delays[i].second - section.a1 * y;
        delays[i].second = section.b2 * x - section.a2 * y;
        x = y;
    }
    return x;
}

VECTORISED static void run_row(const Cascade *cascade, const Doubles *in, Doubles *out) {
    const Cascade self = *cascade;
    const Doubles zero = {0};
    for (size_t v = 0; v < self.vector_count; v++) {
        Lanes *lanes = &self.lanes[v];
        Doubles x = in[v];
        Doubles size = doubles_magnitude(x);
        Longs finite = size <= FLT_MAX;
        Doubles offered = doubles_select(size <= MAX_LEVEL, x, (Doubles)~finite);
        Doubles level = doubles_select(lanes->level <= MAX_LEVEL, lanes->level, offered);
        Doubles held = doubles_select(finite, x - level, lanes->held);
        lanes->level = level;
        lanes->held = held;
        Doubles y = pass_sections(self.sections, self.delays + v * self.sections.count, held);
        if (out) {
            y = doubles_select(finite, y + self.offset_gain * level, zero + NAN);
            out[v] = doubles_select(lanes->bypass, x, y);
        }
    }
}

void cascade_run(Cascade *cascade, const double *in, double *out, size_t count, ptrdiff_t stride) {
#if defined(__SSE2__)
    /* After a channel goes flat the state decays into subnormal numbers, which x86 is slow at. */
    unsigned mode = _MM_GET_FLUSH_ZERO_MODE();
    _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
#endif
    for (ptrdiff_t i = 0; i < (ptrdiff_t)count; i++) {
        run_row(cascade, (const Doubles *)(in + i * stride),
                out ? (Doubles *)(out + i * stride) : NULL);
    }
#if defined(__SSE2__)
    _MM_SET_FLUSH_ZERO_MODE(mode);
#endif
}
