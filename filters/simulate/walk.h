/* Random walks seen through noise, written as the table `trials`. */
#pragma once

#include "simulate/world.h"
#include "stream/stage.h"

typedef struct {
    World world;
    int64_t seed;
    int64_t runs;
    int64_t trials;
} Walks;

CHECKED bool walks_run(const Walks *walks, Stage *stage, Error *err);
