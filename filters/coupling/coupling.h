/* Coupling as a measure of windows. */
#pragma once

#include "coupling/settings.h"
#include "epochs/measure.h"

/* The settings are complete, and outlive the measure. */
EpochMeasure *coupling_new(const CouplingSettings *settings);
