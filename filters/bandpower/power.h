/* Band power as a measure of windows. */
#pragma once

#include "epochs/bands.h"
#include "epochs/measure.h"

typedef struct {
    EpochSettings windows;
    BandSettings bands;
    bool per_channel;
    Names groups;
} PowerSettings;

/* The settings are complete, and outlive the measure. */
EpochMeasure *power_measure_new(const PowerSettings *settings);
