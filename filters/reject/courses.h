/* A row's block seen as time courses: one along `lag` for each cell of the other axes. In a table
 * without that axis, each course is a single value. */
#pragma once

#include "table/axes.h"

typedef struct {
    AxisSet others;
    size_t course_count;
    size_t length; /* of a course */
    size_t stride; /* between its cells in the block */
    Cell *block;   /* owned: the block that was read last */
} Courses;

Courses courses_new(const Table *table);
void courses_free(Courses *courses);

/* Reads a row's block of a column, with absent cells as missing. */
void courses_read(Courses *courses, const Table *table, size_t column, size_t row);
/* Where a course starts in the block. */
size_t courses_start(const Courses *courses, size_t course);

/* Makes one course of a row missing, in a column that is stored as floats or cells. */
void courses_blank(const Courses *courses, Table *table, size_t column, size_t row, size_t course);
/* Refuses a column that is stored in any other way. */
CHECKED bool courses_check_column(const Table *table, size_t column, Error *err);
