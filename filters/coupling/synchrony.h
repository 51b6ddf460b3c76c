/* Coherence, phase locking and the weighted phase-lag index, which are sums of cross-spectra. */
#pragma once

#include "coupling/statistic.h"

ResultNames synchrony_names(const CouplingSettings *settings);
/* Its arguments outlive it. NULL if the sums would be too large. */
CHECKED CouplingStatistic *synchrony_new(const CouplingSettings *settings, const Pairs *pairs,
                                         const SpectraShape *shape, Error *err);
