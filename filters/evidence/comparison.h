/* From gathered fits to a row for each group and model. */
#pragma once

#include "evidence/fits.h"

/* Fills the empty `result`. */
CHECKED bool compare_fits(const FitTables *fits, const Table *gathered, Table *result, Error *err);
