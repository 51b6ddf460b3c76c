/* Working on Lanes a vector at a time. */
#pragma once

#include "base/simd.h"
#include "model/kernel.h"

#include <stddef.h>

enum { VECTORS = LANES / DOUBLE_LANES };
#define VECTOR(lanes, v) (((Doubles *)(lanes).at)[v])

typedef struct {
    Doubles of[VECTORS];
} Vectors;

/* Unrolled, so that a local array of VECTORS stays in registers. */
#define EACH_VECTOR(v) _Pragma("GCC unroll 4") for (size_t v = 0; (v) < VECTORS; (v)++)
