/* Running totals that show what is wrong with a channel, in its stored values. */
#pragma once

#include "dsp/transform.h"

typedef struct {
    double mean; /* these four are of the finite samples, and NAN without any */
    double sd;
    double min;
    double max;
    double flat;    /* shares of all samples: in long runs of one value, */
    double clipped; /* repeating the sample before at the channel's highest or lowest value, */
    double bad;     /* and not finite */
} Findings;

typedef struct Survey Survey;

/* `flat_run` equal samples in a row, at least 2, count as flat. */
Survey *survey_new(Layout layout, double flat_run);
void survey_free(Survey *survey);

void survey_add(Survey *survey, Rows rows);
/* Ends the runs, at a gap. */
void survey_break(Survey *survey);

size_t survey_row_count(const Survey *survey);
Findings survey_findings(const Survey *survey, size_t channel);
