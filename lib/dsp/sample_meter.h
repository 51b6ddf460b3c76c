/* A meter whose tape has a track of samples for each channel. */
#pragma once

#include "dsp/meter.h"
#include "dsp/strips.h"

typedef struct {
    Meter meter;
    Strips strips;
    Loader loader;
} SampleMeter;

/* Fills in all but the `measure` and `free` steps. */
void sample_meter_init(SampleMeter *meter, const MeterPlan *plan);
void sample_meter_release(SampleMeter *meter);
