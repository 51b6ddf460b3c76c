/* How a model's generated code is called. This text also begins that code, so it includes nothing,
 * and a change to it outdates every cached kernel. */
#ifndef PECK_KERNEL_H
#define PECK_KERNEL_H

enum { LANES = 16 };

typedef struct {
    double at[LANES];
} __attribute__((aligned(64))) Lanes;

/* Trials within which no lane starts afresh. The masks have a bit for each lane. */
typedef struct {
    unsigned long count;
    unsigned fresh;      /* the lanes whose states start here */
    unsigned active;     /* the lanes that have not run out of trials */
    const double *state; /* what the states start as; NULL for the model's own first values */
} TrialRun;

typedef struct {
    const double *givens;

    const Lanes *parameters;
    const void *inputs; /* by trial, then input, and in a pack then lane */
    const TrialRun *runs;
    unsigned long run_count;
    unsigned long lane_count;
    Lanes *results;

    /* A step has these in their place. */
    const double *point;
    const double *state;
    const double *fields;
    double *outputs;
    _Bool only_learns; /* the outputs are then the next states, and may be `state` itself */
} KernelCall;

typedef void Kernel(const KernelCall *call);

/* A list of these ends with {0}. */
typedef struct {
    const char *digest; /* of its text */
    Kernel *kernel;
} PrebuiltKernel;

#endif
