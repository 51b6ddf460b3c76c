/* Butterworth filters as second-order sections, by the bilinear transform. */
#pragma once

#include "base/scalar.h"

#include <complex.h>

/* (b0 + b1/z + b2/z^2) / (1 + a1/z + a2/z^2) */
typedef struct {
    double b0, b1, b2;
    double a1, a2;
} Section;

/* Filters in series. Starts as {0}. */
typedef struct {
    size_t count;
    Section *items;
} Sections;

void sections_free(Sections *sections);

/* Frequencies are in cycles a sample. `order` is that of the low-pass prototype, so a filter with
 * two edges has twice as many poles. A band from 0 is a low-pass, and one to 0.5 a high-pass. */
void butterworth_add_pass(Sections *sections, int order, Interval band);
void butterworth_add_stop(Sections *sections, int order, Interval band);

double complex sections_response(const Sections *sections, double frequency);
/* The samples that the slowest pole takes to decay to `remainder`. */
double sections_settling(const Sections *sections, double remainder);
