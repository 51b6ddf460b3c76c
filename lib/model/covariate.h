/* A column that describes a subject, such as its group or age. */
#pragma once

#include "model/subjects.h"

/* The one value that the subject's rows have there. Some of them may be blank. */
CHECKED bool subject_covariate(const Subjects *subjects, size_t subject, const Table *table,
                               size_t column, Cell *cell, Error *err);
