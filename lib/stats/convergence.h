/* Whether Markov chains have mixed, after Vehtari, Gelman, Simpson, Carpenter and Buerkner (2021).
 * `draws` holds one chain after another, each of an even `length` of at least 8. */
#pragma once

#include <stddef.h>

typedef struct {
    double rhat;     /* the worse of the rank-normalised and the folded split R-hat */
    double ess_bulk; /* the effective sample size of the normalised ranks */
    double ess_tail; /* the lesser of those of the 5% and 95% quantiles */
} Convergence;

/* All are NAN where the draws are constant. */
Convergence convergence_of(const double *draws, size_t chain_count, size_t length);
/* Split R-hat of the values themselves, which is far cheaper and suits draws with light tails. */
double convergence_split_rhat(const double *draws, size_t chain_count, size_t length);
