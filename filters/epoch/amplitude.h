/* A signal's own values as a measure of windows. */
#pragma once

#include "epoch/course.h"

/* The settings are complete, and outlive the measure. */
EpochMeasure *amplitude_new(const CourseSettings *settings);
