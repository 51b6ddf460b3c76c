/* The steps of derive, in their order: join, stack, sort, compute, and shape. Sorting waits until
 * after computing if it needs a computed column. */
#pragma once

#include "columns/side_table.h"
#include "derive/computed.h"
#include "derive/join.h"
#include "derive/sorter.h"
#include "derive/stack.h"

typedef enum { SORTS_NOT, SORTS_FIRST, SORTS_LAST } SortPlace;

/* Starts with what the options give. */
typedef struct {
    SideTable joined;
    Names stacks;
    Names sort_keys;
    Computed computed;
    ViewRules shape;

    Table *input;
    bool ready;       /* the steps are set up, which waits for the end of the joined table */
    HeldRows waiting; /* the rows that came before that */
    Join join;
    Stack stack;
    SortPlace sort_place;
    Sorter sorter;
    View view;
    bool input_ended;
    const char *held_gap; /* passed on after the rows, if those have to wait */
} Derivation;

/* Sets the steps up once both the table's columns and all of the joined table are there, and
 * finishes once the table has ended too. It is called whenever one of those has happened. */
CHECKED bool derivation_advance(Derivation *derivation, Stage *stage, Error *err);
CHECKED bool derivation_add(Derivation *derivation, Stage *stage, Table *table, Error *err);
/* Passes on a MARK or a GAP of the input, if its rows are going out as they come. */
CHECKED bool derivation_pass(Derivation *derivation, Stage *stage, Frame frame, Error *err);
void derivation_free(Derivation *derivation);
