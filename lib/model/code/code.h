/* All that a model's text becomes. */
#pragma once

#include "model/code/loop.h"

enum { GIVEN_REWARD_SCALE, GIVEN_REWARD_MIN, GIVEN_REWARD_MAX, FIRST_FREE_GIVEN };
/* What is declared of a parameter: the ends of its range, and the two numbers of its prior. */
enum { DECLARED_FROM, DECLARED_TO, DECLARED_A, DECLARED_B, DECLARED_COUNT };
enum { STEP_ROUTINE = 16, KERNEL_KINDS };

typedef struct {
    bool is_ready;
    TrialLoop loop;
    Kernel *kernel; /* NULL when it is interpreted */
} Routine;

typedef struct Code {
    double *givens;
    size_t given_count;
    size_t given_capacity;

    /* The inputs of these are a trial's fields. */
    Listing start; /* gives each state */
    Listing step;  /* gives the outputs, and then each next state */
    Listing learn; /* gives only each next state */
    Listing quantities;
    Listing declared; /* by parameter */
    /* This has one more, which is 1 if the trial is scored. It gives the recurrence's inputs. */
    Listing inputs;

    Recurrence recurrence;
    Routine routines[KERNEL_KINDS];
} Code;
