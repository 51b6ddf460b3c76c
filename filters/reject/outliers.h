/* Blanks the bands of a trial whose power lies far from that of its group. Each cell of the table's
 * axes is judged on its own, by its mean along `lag`. */
#pragma once

#include "reject/bands.h"
#include "reject/courses.h"
#include "stream/stage.h"
#include "table/groups.h"

typedef enum { RULE_ROBUST, RULE_MEAN } OutlierRule;

/* A trial's tested values lie in the order band, power or baseline, course. */
typedef struct {
    size_t count; /* of trials */
    size_t capacity;
    float *values;
    double *sums;     /* for the mean rule, which keeps no values: a sum and a count for each */
    Interval *limits; /* NULL until asked for */
} GroupPower;

/* Starts as {0}, with the first four filled in. */
typedef struct {
    OutlierRule rule;
    double factor;
    bool running;
    Names names; /* of the bands; empty to find them from the columns */

    Bands bands;
    Courses courses;
    size_t value_count; /* of a trial */
    double *values;     /* of the trial in hand */
    Groups groups;
    size_t group_count;
    size_t group_capacity;
    GroupPower *powers;
    size_t count_column;
    size_t status_column;
    Cell ok;
} Outliers;

CHECKED bool outliers_start(Outliers *outliers, const Stage *stage, Table *table, Error *err);
/* Takes the rows into their groups. If `running`, each is then judged at once. */
CHECKED bool outliers_count(Outliers *outliers, Table *table, Error *err);
/* Judges rows that have been counted, by all of them. */
void outliers_blank(Outliers *outliers, Table *table);
void outliers_free(Outliers *outliers);
