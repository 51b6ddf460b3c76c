/* Working on Lanes a vector at a time. */
#pragma once

#include "base/simd.h"
#include "model/kernel.h"

#include <stddef.h>

enum { VECTORS = LANES / DOUBLE_LANES };
#define VECTOR(lanes, v) (((Doubles *)(lanes).at)[v])

static inline Lanes lanes_of(double value) {
    Lanes lanes;
    for (size_t lane = 0; lane < LANES; lane++) {
        lanes.at[lane] = value;
    }
    return lanes;
}
