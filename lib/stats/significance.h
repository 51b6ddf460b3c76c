/* What is done with p-values once they are known. */
#pragma once

#include <stddef.h>

#define SIGNIFICANCE_LEVEL 0.05

/* Holm's step-down correction. A NAN stays NAN, and does not count as a test. */
void significance_holm(const double *p, size_t count, double *adjusted);

/* The same for Benjamini and Hochberg's false discovery rate. */
void significance_fdr(const double *p, size_t count, double *adjusted);

/* One to four stars for p at or below 0.05, 0.01, 0.001 and 0.0001, and otherwise "ns". */
const char *significance_stars(double p);
