/* How a signal is made to fit EDF: 16-bit samples, in records of one length, described by numbers
 * of eight characters. */
#pragma once

#include "formats/capture.h"

enum { EDF_NUMBER_WIDTH = 8 };

typedef struct {
    double digital_min;
    double digital_max;
    double physical_min;
    double physical_max;
    bool exact; /* the stored integers go into the file as they are */
} EdfScale;

typedef struct {
    size_t rows;
    double seconds;
} EdfRecord;

/* Fills in a scale for each channel. Refuses values that EDF cannot hold, and a signal that a few
 * extreme ones would round away. */
CHECKED bool edf_plan_scales(const Capture *capture, EdfScale *scales, Error *err);
/* Prefers a record that divides every stretch, so that none has to be filled out. */
EdfRecord edf_plan_record(const Capture *capture);
/* The decimals that the number has room for. */
int edf_decimals(double number);
/* The value of one count. */
double edf_step(EdfScale scale);
