/* Warns when a column that sorts rows has one label in two letter cases, which count as two. */
#pragma once

#include "base/dictionary.h"
#include "table/cell.h"

/* Starts as {0}, and serves one column. */
typedef struct {
    Dictionary labels;
    Dictionary lowered;
    bool settled;
} CaseWatch;

void case_watch_add(CaseWatch *watch, const char *column, Cell cell);
void case_watch_free(CaseWatch *watch);
