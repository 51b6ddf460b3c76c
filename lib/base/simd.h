/* Vector code is written once, with GNU vector types, and compiled for each kind of CPU.
 *
 * The compiler fuses multiplies and adds where the CPU can, so a result that must not depend on
 * block size has to take the same code path wherever a block boundary falls: pad to whole vectors
 * instead of finishing with a scalar loop. */
#pragma once

#include <stdint.h>

/* Marks a kernel whose best version is chosen when the program loads. What it calls must be
 * VECTOR_INLINE to share in that choice. */
#if defined(__x86_64__) && !defined(__clang__)
#define VECTORISED __attribute__((target_clones("arch=x86-64-v3", "default")))
/* For the few that gain from AVX-512, which they get only if no VECTORISED function of the same
 * file calls them. They must have no vector arithmetic under an `if`: GCC 12 turns that into a mask
 * of the first lane alone. */
#define WIDELY_VECTORISED                                                                          \
    __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define VECTORISED
#define WIDELY_VECTORISED
#endif
#define VECTOR_INLINE static inline __attribute__((always_inline))

enum { FLOAT_LANES = 8, DOUBLE_LANES = 4 };

/* These may sit at any address and alias anything, so `*(const Floats *)p` is a safe load. */
#define VECTOR_OF(bytes) __attribute__((vector_size(bytes), aligned(1), may_alias))
typedef float Floats VECTOR_OF(32);
typedef double Doubles VECTOR_OF(32);
typedef int32_t Ints VECTOR_OF(32);
typedef int64_t Longs VECTOR_OF(32);
