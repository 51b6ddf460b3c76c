/* Band power as a measure of windows. */
#pragma once

#include "epochs/bands.h"
#include "epochs/measure.h"

typedef struct {
    EpochSettings windows;
    Bands bands;
    bool per_channel;
    Names groups;
} PowerSettings;

/* The settings are complete, and outlive the measure. */
Measure *power_measure_new(const PowerSettings *settings);
