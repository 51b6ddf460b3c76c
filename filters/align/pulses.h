/* The times of the sync pulses on one clock. */
#pragma once

#include <stddef.h>

/* Starts as {0}. */
typedef struct {
    size_t count;
    double *times;
    size_t capacity;
} Pulses;

/* Ignores a missing time, and a repeat of the last one. */
void pulses_add(Pulses *pulses, double time);
/* Puts them in increasing order, without repeats. */
void pulses_sort(Pulses *pulses);
void pulses_free(Pulses *pulses);

/* The index of the pulse nearest to `time` among sorted pulses, of which there is at least one.
 * The search starts at index `near`, and takes the logarithm of the distance from there. */
size_t pulses_nearest(const Pulses *pulses, size_t near, double time);
