#include "dsp/line_cascade.h"

#include "base/memory.h"
#include "dsp/cascade.h"
#include "dsp/grid.h"

#include <float.h>
#include <string.h>

/* Sections go two at a time, so that one works while the other waits for its last output. */
enum { PAIR = 2, CHUNK = 512 };

/* The last two values before, between and after a pair of sections. */
typedef struct {
    Section sections[PAIR];
    double last[PAIR + 1];
    double before_last[PAIR + 1];
} SectionPair;

struct LineCascade {
    size_t pair_count;
    SectionPair *pairs;
    double offset_gain;
    double level; /* NaN until the first finite sample */
    double held;  /* the last finite sample, less the level */
};

LineCascade *line_cascade_new(const Sections *sections) {
    LineCascade *self = NEW(LineCascade, 1);
    self->pair_count = size_max(divide_up(sections->count, PAIR), 1);
    self->pairs = NEW(SectionPair, self->pair_count);
    for (size_t i = 0; i < self->pair_count * PAIR; i++) {
        self->pairs[i / PAIR].sections[i % PAIR] =
            i < sections->count ? sections->items[i] : (Section){.b0 = 1};
    }
    self->offset_gain = sections_pass_offset(sections);
    line_cascade_restart(self);
    return self;
}

void line_cascade_restart(LineCascade *cascade) {
    cascade->level = NAN;
    cascade->held = 0;
    for (SectionPair *pair = cascade->pairs; pair < cascade->pairs + cascade->pair_count; pair++) {
        *pair = (SectionPair){{pair->sections[0], pair->sections[1]}};
    }
}

void line_cascade_free(LineCascade *cascade) {
    if (cascade) {
        free(cascade->pairs);
        free(cascade);
    }
}

/* Direct form I, in which each output waits for only one multiply-add after the last. */
VECTOR_INLINE double pass_section(const SectionPair *pair, size_t s, double x) {
    const Section *section = &pair->sections[s];
    double known = section->b2 * pair->before_last[s];
    known += section->b1 * pair->last[s];
    known += section->b0 * x;
    known -= section->a2 * pair->before_last[s + 1];
    return known - section->a1 * pair->last[s + 1];
}

/* Takes `level` from the values on the way in, and adds `offset` on the way out. */
VECTORISED static void pass_pair(SectionPair *state, double *values, size_t count, double level,
                                 double offset) {
    SectionPair pair = *state;
    for (size_t i = 0; i < count; i++) {
        double x = values[i] - level;
        double between = pass_section(&pair, 0, x);
        double y = pass_section(&pair, 1, between);
        values[i] = y + offset;
        pair.before_last[0] = pair.last[0];
        pair.before_last[1] = pair.last[1];
        pair.before_last[2] = pair.last[2];
        pair.last[0] = x;
        pair.last[1] = between;
        pair.last[2] = y;
    }
    *state = pair;
}

static void pass_sections(LineCascade *self, double *values, size_t count, double level) {
    for (size_t p = 0; p < self->pair_count; p++) {
        pass_pair(&self->pairs[p], values, count, p == 0 ? level : 0,
                  p + 1 == self->pair_count ? self->offset_gain * self->level : 0);
    }
}

/* At most a chunk, some of which may not be finite. */
static void run_warily(LineCascade *self, double *values, size_t count) {
    bool finite[CHUNK];
    for (size_t i = 0; i < count; i++) {
        finite[i] = fabs(values[i]) <= FLT_MAX;
        if (finite[i] && isnan(self->level)) {
            self->level = fabs(values[i]) <= MAX_LEVEL ? values[i] : 0;
        }
        values[i] = self->held = finite[i] ? values[i] - self->level : self->held;
    }
    pass_sections(self, values, count, 0);
    for (size_t i = 0; i < count; i++) {
        values[i] = finite[i] ? values[i] : NAN;
    }
}

void line_cascade_run(LineCascade *cascade, double *values, size_t count) {
    unsigned mode = subnormals_flush();
    for (size_t done = 0; done < count; done += CHUNK) {
        double *chunk = values + done;
        size_t size = size_min(CHUNK, count - done);
        if (!isnan(cascade->level) &&
            rows_are_finite((Rows){chunk, size}, (Layout){SAMPLE_FLOAT64, 1})) {
            cascade->held = chunk[size - 1] - cascade->level;
            pass_sections(cascade, chunk, size, cascade->level);
        } else {
            run_warily(cascade, chunk, size);
        }
    }
    subnormals_restore(&mode);
}
