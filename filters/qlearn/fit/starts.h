/* Places to descend from, spread evenly over the likely values however many are taken. They follow
 * Kronecker's sequence: the fractional parts of the multiples of some irrational strides. */
#pragma once

#include "qlearn/fit/objective.h"

typedef struct {
    const Objective *objective;
    double strides[MAX_VARIABLES];
    Interval spans[MAX_VARIABLES];
    size_t taken;
} Starts;

Starts starts_of(const Objective *objective);
Coordinates starts_take(Starts *starts);
/* How many to take in all, when so many other minima have been found close to the lowest. */
size_t starts_wanted(const Starts *starts, size_t rival_count);
