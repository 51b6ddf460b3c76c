/* What correlate and contrast both do: make each of their tests in every cell of every group,
 * correct the p-values, and write the table of results and that of clusters. */
#pragma once

#include "inference/cell_reader.h"
#include "inference/null_scores.h"
#include "stream/stage.h"
#include "table/results.h"

/* A program's tests, such as one for each y and x. */
typedef struct {
    const char *stream;
    size_t count;
    void *context;
    /* Puts the columns that say which test this is. */
    void (*put_names)(void *context, ResultRow *row, size_t test);
    /* Puts the results, which include p and p_naive, and a place for p_holm and stars. */
    void (*put_heading)(void *context, ResultRow *heading);
    bool (*put_cell)(void *context, ResultRow *row, size_t test, CellReader *reader,
                     NullScores *scores, Error *err);
} Tests;

typedef struct {
    Tests tests;
    Collection collection;
    Table result;
    Table clusters;
    size_t first_name; /* columns of the result */
    size_t first_result;
} Analysis;

/* As collection_init. */
CHECKED bool analysis_start(Analysis *analysis, Tests tests, const Table *table,
                            const ColumnUses *uses, size_t label_count, const Inference *inference,
                            Error *err);
/* Adds the group's rows to the tables, from the records collected so far. */
CHECKED bool analysis_add_group(Analysis *analysis, const Stage *stage, size_t group, Error *err);
/* Writes the rows that have been added, as one family for p_holm. */
CHECKED bool analysis_report(Analysis *analysis, Stage *stage, Error *err);
/* After the last row: adds every group, and reports. */
CHECKED bool analysis_finish(Analysis *analysis, Stage *stage, const Table *table, Error *err);
void analysis_free(Analysis *analysis);

/* A column that the result is known to have. */
Column *analysis_column(const Analysis *analysis, const char *name);
