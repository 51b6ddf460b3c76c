/* The log likelihood of trials and its exact derivatives, in up to LANES lanes at once. The lanes
 * hold either points in parameter space, for one Sequence, or the subjects of a Pack. */
#pragma once

#include "model/agent.h"
#include "model/kernel.h"

/* What to compute. A kind is one of the first four, with any of the rest. */
enum {
    KERNEL_VALUE = 0,       /* results[0] is the log likelihood */
    KERNEL_GRADIENT = 1,    /* and results[1 + p] its derivative by parameter p, fitted or not */
    KERNEL_INFORMATION = 2, /* and results[information_index()] Fisher's information */
    KERNEL_MANY_VALUES = 3, /* only for sequence_evaluate_many */
    KERNEL_ROUGH = 4,       /* in single precision, which is twice as fast: good to about 1e-6 */
    KERNEL_PACKED = 8,      /* for a Pack */
    KERNEL_STEP = 16,       /* alone: the trial of an Agent */
};
enum { MAX_RESULTS = 1 + MAX_PARAMETERS + MAX_PARAMETERS * (MAX_PARAMETERS + 1) / 2 };

/* For j <= i. */
static inline size_t information_index(const Model *model, size_t i, size_t j) {
    return 1 + model->parameter_count + i * (i + 1) / 2 + j;
}

/* Must come before a likelihood of that kind is asked for. It takes machine code that was built
 * with peck, or cached, or that the system's compiler makes now; failing those, it interprets.
 * An Agent works without KERNEL_STEP, but is faster with it. */
CHECKED bool model_compile(Model *model, unsigned kind, Error *err);

/* Trials laid out for the kernels: without the missed ones, and each context's together. */
typedef struct {
    const Model *model;
    size_t count;
    size_t scored_count;
    size_t *origins; /* each one's index among the Trials */
    double *inputs;
    float *rough_inputs;
    bool fits_floats;
    size_t run_count;
    TrialRun *runs;
} Sequence;

/* The trials of `window`. The states start as `before` has them, which is borrowed, or afresh if
 * that is NULL. Released with sequence_free. */
Sequence sequence_of(const Model *model, const Trials *trials, Window window, const Agent *before);
/* The same, led up to by the trials from `first` on, which are learned from but not scored. */
Sequence sequence_after(const Model *model, const Trials *trials, size_t first, Window window,
                        const Agent *before);
/* Scores, of the trials that can be, only those that are in `window` and not in `left_out`. */
void sequence_score(Sequence *sequence, const Trials *trials, Window window, Window left_out);
void sequence_free(Sequence *sequence);

/* Lane i of parameters[p] is parameter p at point i. Lanes past `count` are scratch, but should
 * hold numbers. A point at which the model breaks down gets NAN or minus infinity. Time goes up in
 * steps of 4 or 8 lanes, or twice that when rough. */
void sequence_evaluate(const Sequence *sequence, unsigned kind, const Lanes *parameters,
                       size_t count, Lanes *results);
enum { VALUE_SETS = 4 };
/* The log likelihood in every lane of several sets, with KERNEL_MANY_VALUES | KERNEL_ROUGH. */
void sequence_evaluate_many(const Sequence *sequence, Lanes parameters[][VALUE_SETS],
                            Lanes results[VALUE_SETS]);
/* One point, whose results are in the first lane. */
void sequence_evaluate_at(const Sequence *sequence, unsigned kind, const Parameters *parameters,
                          Lanes *results);
double sequence_log_likelihood(const Sequence *sequence, const Parameters *parameters);

/* Up to LANES sequences side by side. It takes as long as the longest, so pack like with like. */
typedef struct {
    Sequence lanes;
    size_t count;
} Pack;

/* Copies what it needs: once a packed kind has been compiled, only what those compiled so far need.
 * The sequences must start afresh. */
Pack pack_of(const Sequence *const *sequences, size_t count);
void pack_free(Pack *pack);
/* Lane i belongs to sequence i. `kind` includes KERNEL_PACKED. */
void pack_evaluate(const Pack *pack, unsigned kind, const Lanes *parameters, Lanes *results);
