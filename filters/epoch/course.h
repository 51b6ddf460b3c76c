/* A time course for each channel or neuron, less its baseline: what amplitudes and rates share.
 *
 * Main readings are units x windows x points, with a status for each unit and window. A baseline's
 * are a mean and a standard deviation for each unit, with a status for each. */
#pragma once

#include "epochs/measure.h"

typedef enum { SCALE_NONE, SCALE_Z } Scale;

typedef struct {
    EpochSettings windows;
    Scale scale;
    Names groups;
    const char *spikes;
    Names neurons;
} CourseSettings;

typedef struct {
    EpochMeasure measure;
    const CourseSettings *settings;
    const char *axis; /* "channel" or "neuron" */
    size_t unit_count;
    const Cell *labels;
    const char *unit;    /* of the values */
    size_t points;       /* in a window: 1 where it is averaged */
    const Cell *samples; /* their lags; NULL where it is averaged */
    size_t column;
} Course;

/* Fills in all but the steps that start, read and free. `what` names the column of values. */
void course_init(Course *course, const CourseSettings *settings, const char *what);

Readings *course_readings_new(const Course *course, const EpochWindows *epoch);
/* A unit's values in one window. */
float *course_values(const Course *course, Readings *readings, size_t unit, size_t window);
/* Gives them a status, and makes them missing unless that is EPOCH_OK. */
void course_judge(const Course *course, Readings *readings, size_t unit, size_t window,
                  EpochStatus status);
/* Sets a unit's baseline from these values. */
void course_set_baseline(const Course *course, Readings *readings, size_t unit, double mean,
                         const double *values, size_t count);
