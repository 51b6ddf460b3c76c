/* Evenly spread points whose coordinates follow Student's t with four degrees of freedom: a rank-1
 * lattice sequence, of which every aligned run of a power of two is itself evenly spread. Lattices
 * suit integrands that fade towards the edges, as a posterior over a wider density does. */
#pragma once

#include <stddef.h>

enum { NODE_COUNT = 8192 };

/* By coordinate, and then point. The caller frees. */
float *nodes_new(size_t dimensions);
