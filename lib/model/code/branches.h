/* Where every lane has the same trial, a choice by the trial's data can be a branch. The work that
 * only one side needs, such as the update of an arm that was not chosen, is then skipped. */
#pragma once

#include "model/code/listing.h"

typedef enum { SIDE_BOTH, SIDE_YES, SIDE_NO } Side;
#define NO_BRANCH UINT32_MAX

/* An instruction's place in the code. */
typedef struct {
    Node instruction;
    uint32_t input; /* the truth that its branch tests, or NO_BRANCH */
    Side side;      /* a choice by that truth is on both */
    uint32_t round; /* the most branches that must end before it */
} Placement;

/* One for each instruction, in an order in which they can run, with each branch's together. The
 * caller frees them. */
Placement *branches_place(const Listing *listing);
