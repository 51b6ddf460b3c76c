/* What a measure y is tested against: x, the columns held constant, and when each trial was. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* All count from 0 within one animal, and count the trials that are left out as well. */
typedef struct {
    uint32_t trial;
    uint32_t session;
    uint32_t place; /* in the session */
    uint32_t session_length;
} Position;

/* A view of finite values, in order of time. */
typedef struct {
    size_t count;
    const double *x;
    const double *controls; /* control c starts at controls[c * stride] */
    size_t control_count;
    size_t stride;
    const Position *positions;
} Design;

static inline Design design_part(Design design, size_t first, size_t count) {
    design.count = count;
    design.x += first;
    design.controls += first;
    design.positions += first;
    return design;
}

static inline const double *design_control(const Design *design, size_t control) {
    return design->controls + control * design->stride;
}
