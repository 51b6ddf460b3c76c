/* How the two variances of a drifting world change from trial to trial. */
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

/* The names, in the order of WorldKind. */
#define WORLD_NAMES "figure1|figure2|figure3a|figure3b|figure3c|figure3d"

typedef enum {
    WORLD_FIGURE_1,
    WORLD_FIGURE_2,
    WORLD_FIGURE_3A,
    WORLD_FIGURE_3B,
    WORLD_FIGURE_3C,
    WORLD_FIGURE_3D,
    WORLD_SCHEDULED,
} WorldKind;

typedef struct {
    double volatility;
    double stochasticity;
} Variances;

typedef struct {
    double first_trial;
    Variances variances; /* which hold until the next epoch */
} Epoch;

typedef struct {
    WorldKind kind;
    size_t epoch_count; /* of a scheduled world */
    Epoch *epochs;
} World;

World world_constant(Variances variances);
/* From a table of `volatility`, `stochasticity` and, unless each row is one trial, `trial`. */
CHECKED bool world_read(World *world, const char *path, Error *err);
void world_free(World *world);

/* How many trials show all of the world. */
int64_t world_length(const World *world);
/* Trials count from 1. */
Variances world_at(const World *world, int64_t trial);
