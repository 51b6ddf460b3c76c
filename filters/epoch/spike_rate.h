/* Firing rate as a measure of windows. */
#pragma once

#include "epoch/course.h"

/* The settings are complete, and outlive the measure. */
EpochMeasure *spike_rate_new(const CourseSettings *settings);
