/* A section is linear, so its next eight outputs are fixed sums of its next eight inputs and of the
 * two inputs and outputs before them. Those sums are done as vectors. Groups are counted from the
 * start of the stretch, and one that is not full yet is worked out again when more of it comes. */

#include "dsp/line_cascade.h"

#include "base/memory.h"
#include "dsp/cascade.h"
#include "dsp/grid.h"

#include <float.h>
#include <string.h>

enum { GROUP = 2 * DOUBLE_LANES, CHUNK = 512 };

/* What a section remembers: its last input and the one before, and the same of its outputs. */
enum { X1, X2, Y1, Y2, MEMORIES };

typedef struct {
    double impulse[2 * GROUP];           /* GROUP zeros, and then the response to an input of one */
    double from_memory[MEMORIES][GROUP]; /* the response to each of these being one */
    double memory[MEMORIES];
} GroupSection;

struct LineCascade {
    double line[CHUNK + 2 * GROUP];
    size_t section_count;
    GroupSection *sections;
    double offset_gain;
    double level; /* NaN until the first finite sample */
    double held;  /* the last finite sample, less the level */
    size_t begun; /* inputs of the group that is not full */
    double group[GROUP];
};

/* A group of outputs, from these memories and a first input. The later inputs are zero. */
static void respond(Section section, double first, const double start[MEMORIES], double *outputs) {
    double x[GROUP + 2] = {start[X2], start[X1], first};
    double y[GROUP + 2] = {start[Y2], start[Y1]};
    for (size_t i = 0; i < GROUP; i++) {
        outputs[i] = y[i + 2] = section.b0 * x[i + 2] + section.b1 * x[i + 1] + section.b2 * x[i] -
                                section.a1 * y[i + 1] - section.a2 * y[i];
    }
}

LineCascade *line_cascade_new(const Sections *sections) {
    LineCascade *self = NEW_ALIGNED(LineCascade, 1);
    self->section_count = sections->count;
    self->sections = NEW_ALIGNED(GroupSection, sections->count + 1);
    for (size_t s = 0; s < sections->count; s++) {
        respond(sections->items[s], 1, (double[MEMORIES]){0}, self->sections[s].impulse + GROUP);
        for (size_t m = 0; m < MEMORIES; m++) {
            double start[MEMORIES] = {0};
            start[m] = 1;
            respond(sections->items[s], 0, start, self->sections[s].from_memory[m]);
        }
    }
    self->offset_gain = sections_pass_offset(sections);
    line_cascade_restart(self);
    return self;
}

void line_cascade_restart(LineCascade *cascade) {
    cascade->level = NAN;
    cascade->held = 0;
    cascade->begun = 0;
    for (size_t s = 0; s < cascade->section_count; s++) {
        memset(cascade->sections[s].memory, 0, sizeof cascade->sections[s].memory);
    }
}

void line_cascade_free(LineCascade *cascade) {
    if (cascade) {
        free(cascade->sections);
        free(cascade);
    }
}

VECTOR_INLINE void pass_group(const GroupSection *restrict section, Doubles memory[MEMORIES],
                              double *restrict x) {
    const Doubles *impulse = (const Doubles *)(section->impulse + GROUP);
    Doubles early = impulse[0] * x[0];
    Doubles late = impulse[1] * x[0];
    Doubles latest = impulse[0] * x[DOUBLE_LANES];
#pragma GCC unroll 3
    for (size_t j = 1; j < DOUBLE_LANES; j++) {
        const Doubles *delayed = (const Doubles *)(section->impulse + GROUP - j);
        early += delayed[0] * x[j];
        late += delayed[1] * x[j];
        latest += delayed[0] * x[DOUBLE_LANES + j];
    }
    late += latest;
#pragma GCC unroll 4
    for (size_t m = 0; m < MEMORIES; m++) {
        const Doubles *response = (const Doubles *)section->from_memory[m];
        early += response[0] * memory[m];
        late += response[1] * memory[m];
    }
    memory[X1] = doubles_of(x[GROUP - 1]);
    memory[X2] = doubles_of(x[GROUP - 2]);
    memory[Y1] = doubles_of(late[3]);
    memory[Y2] = doubles_of(late[2]);
    ((Doubles *)x)[0] = early;
    ((Doubles *)x)[1] = late;
}

/* The section remembers only whole groups. The last is padded with zeros, and may be empty. */
VECTORISED static void pass_section(GroupSection *restrict section, double *restrict line,
                                    size_t count) {
    const double *kept = section->memory;
    Doubles memory[MEMORIES] = {doubles_of(kept[X1]), doubles_of(kept[X2]), doubles_of(kept[Y1]),
                                doubles_of(kept[Y2])};
    for (size_t i = 0; i <= count; i += GROUP) {
        if (i + GROUP > count) {
            *(Doubles *)section->memory =
                (Doubles){memory[X1][0], memory[X2][0], memory[Y1][0], memory[Y2][0]};
        }
        pass_group(section, memory, line + i);
    }
}

VECTORISED static void add_constant(const double *from, size_t count, double constant, double *to) {
    size_t i = 0;
    for (; i + DOUBLE_LANES <= count; i += DOUBLE_LANES) {
        *(Doubles *)(to + i) = *(const Doubles *)(from + i) + constant;
    }
    for (; i < count; i++) {
        to[i] = from[i] + constant;
    }
}

/* Filters at most a chunk of finite values, less `level`. */
static void pass_sections(LineCascade *self, double *values, size_t count, double level) {
    double *fresh = self->line + self->begun;
    size_t total = self->begun + count;
    memcpy(self->line, self->group, sizeof self->group);
    add_constant(values, count, -level, fresh);
    memset(fresh + count, 0, GROUP * sizeof(double));
    self->held = fresh[count - 1];
    self->begun = total % GROUP;
    memcpy(self->group, self->line + total - self->begun, sizeof self->group);
    for (size_t s = 0; s < self->section_count; s++) {
        pass_section(&self->sections[s], self->line, total);
    }
    add_constant(fresh, count, self->offset_gain * self->level, values);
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
            pass_sections(cascade, chunk, size, cascade->level);
        } else {
            run_warily(cascade, chunk, size);
        }
    }
    subnormals_restore(&mode);
}
