/* Evenly spread points whose coordinates follow Student's t with four degrees of freedom: Sobol's
 * sequence, of which every aligned run of a power of two is itself evenly spread. */
#pragma once

#include <stddef.h>

enum { NODE_COUNT = 8192 };

/* By coordinate, and then point. The caller frees. */
double *nodes_new(size_t dimensions);
