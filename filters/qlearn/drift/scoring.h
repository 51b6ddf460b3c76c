/* Fisher's method of scoring, for a sequence in each lane of a pack. Every parameter of the model
 * must be unbounded, with a normal prior. */
#pragma once

#include "model/likelihood.h"

enum { SCORING_KERNEL = KERNEL_INFORMATION | KERNEL_ROUGH | KERNEL_PACKED };

/* Moves each lane's point to a nearby peak of its posterior, holding the parameters before
 * `first_free` where they are. Gives the log posterior there, less a constant. */
void climb_to_peaks(const Pack *pack, size_t first_free, Parameters *points, double *heights);
