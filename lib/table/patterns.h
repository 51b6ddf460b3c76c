/* Lists of columns that hold shell patterns, such as `q_*`, or ranges, such as `t1..t125`. */
#pragma once

#include "table/table.h"

/* Puts in place of each the columns that it stands for, in the table's order, apart from any that
 * are in the list already. A column's own name is no pattern. What matches nothing stays as it is,
 * for table_find to refuse. */
void patterns_expand(Names *list, const Table *table);
