/* Tort's modulation index: how far the amplitude of a fast band, by the phase of a slow one, is
 * from even. */
#pragma once

#include "coupling/statistic.h"

enum { PHASE_BINS = 18 };

ResultNames modulation_names(const CouplingSettings *settings);
/* Its arguments outlive it. NULL if the sums would be too large. */
CHECKED CouplingStatistic *modulation_new(const CouplingSettings *settings, const Pairs *pairs,
                                          const SpectraShape *shape, Error *err);
