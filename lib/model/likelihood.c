#include "model/likelihood.h"

#include "base/memory.h"
#include "model/code/code.h"
#include "model/lanes.h"

#include <assert.h>
#ifdef __x86_64__
#include <pmmintrin.h>
#endif

enum { ALL_LANES = (1 << LANES) - 1 };

static size_t input_count(const Model *model) {
    return model->code->inputs.results.count;
}

/* An input may be a truth, which has every bit set in either precision. */
VECTORISED static void round_inputs(Sequence *sequence, size_t count) {
    typedef float Rounded VECTOR_OF(16);
    typedef int32_t RoundedBits VECTOR_OF(16);
    for (size_t i = 0; i < count; i += DOUBLE_LANES) {
        const Doubles values = *(const Doubles *)&sequence->inputs[i];
        *(RoundedBits *)&sequence->rough_inputs[i] =
            (RoundedBits) __builtin_convertvector(values, Rounded) |
            __builtin_convertvector((Longs)values == -1, RoundedBits);
    }
}

/* Past this size, or below its reciprocal, squares leave the range of a float. */
#define FLOAT_REACH 1e12

static void check_sizes(Sequence *sequence, const Lanes *fields, size_t count) {
    const Model *model = sequence->model;
    bool too_large = false;
    for (size_t f = 0; f < model->field_count; f++) {
        for (size_t lane = 0; model->fields[f].is_number && lane < count; lane++) {
            too_large |= fabs(fields[f].at[lane]) > FLOAT_REACH;
        }
    }
    sequence->fits_floats &= !too_large;
}

void sequence_score(Sequence *sequence, const Trials *trials, Window window, Window left_out) {
    const Model *model = sequence->model;
    const Listing *listing = &model->code->inputs;
    OWNED Lanes *slots = memory_aligned(listing->count + model->field_count + 1, sizeof(Lanes));
    Lanes *fields = slots + listing->count;
    const Leaves leaves[LEAF_KINDS] = {
        [OP_GIVEN] = leaves_shared(model->code->givens), [OP_INPUT] = leaves_in_lanes(fields)};
    const size_t field_count = model->field_count;
    const size_t width = input_count(model);
    size_t scored_count = 0;
    sequence->fits_floats = model->reward_scale > 1 / FLOAT_REACH;
    for (size_t first = 0; first < sequence->count; first += LANES) {
        const size_t count = size_min(LANES, sequence->count - first);
        for (size_t lane = 0; lane < count; lane++) {
            const size_t t = sequence->origins[first + lane];
            const bool scored = trials->items[t].kind == TRIAL_SCORED && window_holds(window, t) &&
                                !window_holds(left_out, t);
            const double *values = trials_fields(trials, t);
            for (size_t f = 0; f < field_count; f++) {
                fields[f].at[lane] = values[f];
            }
            fields[field_count].at[lane] = scored;
            scored_count += scored;
        }
        check_sizes(sequence, fields, count);
        listing_run(listing, leaves, count, slots);
        for (size_t i = 0; i < width; i++) {
            const Lanes *values = listing_result(listing, slots, i);
            for (size_t lane = 0; lane < count; lane++) {
                sequence->inputs[(first + lane) * width + i] = values->at[lane];
            }
        }
    }
    sequence->scored_count = scored_count;
    round_inputs(sequence, sequence->count * width);
}

/* A counting sort, which keeps each context's trials in order of time. */
static void sort_by_context(Sequence *sequence, const Trials *trials) {
    OWNED size_t *places = NEW(size_t, trials->context_count + 1);
    OWNED size_t *in_time = sequence->origins;
    for (size_t i = 0; i < sequence->count; i++) {
        places[trials->items[in_time[i]].context + 1]++;
    }
    for (size_t context = 1; context < trials->context_count; context++) {
        places[context] += places[context - 1];
    }
    sequence->origins = NEW(size_t, sequence->count);
    for (size_t i = 0; i < sequence->count; i++) {
        sequence->origins[places[trials->items[in_time[i]].context]++] = in_time[i];
    }
}

/* With room for round_inputs to finish its last vector. */
static void allocate_inputs(Sequence *sequence) {
    const size_t count = sequence->count * input_count(sequence->model);
    sequence->inputs = memory_aligned(count + DOUBLE_LANES, sizeof(double));
    sequence->rough_inputs = memory_aligned(count + DOUBLE_LANES, sizeof(float));
    memset(sequence->inputs + count, 0, sizeof(Doubles));
}

/* Contexts share nothing but parameters, so each can be run through alone, in registers. */
Sequence sequence_after(const Model *model, const Trials *trials, size_t first, Window window,
                        const Agent *before) {
    Sequence sequence = {.model = model, .origins = NEW(size_t, window.end - first)};
    for (size_t t = first; t < window.end; t++) {
        if (trial_is_answered(&trials->items[t])) {
            sequence.origins[sequence.count++] = t;
        }
    }
    if (trials->context_count > 1) {
        sort_by_context(&sequence, trials);
    }
    size_t capacity = 0;
    const Trial *latest = NULL;
    for (size_t i = 0; i < sequence.count; i++) {
        const Trial *trial = &trials->items[sequence.origins[i]];
        if (!latest || trial->context != latest->context || trial->episode != latest->episode) {
            RESERVE(sequence.runs, capacity, sequence.run_count + 1);
            sequence.runs[sequence.run_count++] =
                (TrialRun){0, ALL_LANES, ALL_LANES, before ? agent_state(before, trial) : NULL};
        }
        sequence.runs[sequence.run_count - 1].count++;
        latest = trial;
    }
    allocate_inputs(&sequence);
    sequence_score(&sequence, trials, window, NO_TRIALS);
    return sequence;
}

Sequence sequence_of(const Model *model, const Trials *trials, Window window, const Agent *before) {
    return sequence_after(model, trials, window.first, window, before);
}

void sequence_free(Sequence *sequence) {
    free(sequence->origins);
    free(sequence->inputs);
    free(sequence->rough_inputs);
    free(sequence->runs);
}

/* Values that decay towards zero would otherwise spend many trials as slow subnormal numbers. */
static void run_without_subnormals(Kernel *kernel, const KernelCall *call) {
#ifdef __x86_64__
    const unsigned control = _mm_getcsr();
    _mm_setcsr(control | _MM_FLUSH_ZERO_ON);
    kernel(call);
    _mm_setcsr(control);
#else
    kernel(call);
#endif
}

static bool runs_in_floats(const Sequence *sequence, unsigned kind) {
    return kind & KERNEL_ROUGH && sequence->fits_floats &&
           sequence->model->code->routines[kind].kernel;
}

void sequence_evaluate(const Sequence *sequence, unsigned kind, const Lanes *parameters,
                       size_t count, Lanes *results) {
    const Code *code = sequence->model->code;
    const Routine *routine = &code->routines[kind];
    assert(routine->is_ready && count <= LANES);
    KernelCall call = {.givens = code->givens,
                       .parameters = parameters,
                       .inputs = sequence->inputs,
                       .runs = sequence->runs,
                       .run_count = sequence->run_count,
                       .lane_count = count,
                       .results = results};
    memset(results, 0, routine->loop.sum_count * sizeof *results);
    if (runs_in_floats(sequence, kind)) {
        call.inputs = sequence->rough_inputs;
    } else if (!routine->kernel || kind & KERNEL_ROUGH) {
        loop_interpret(&routine->loop, kind & KERNEL_PACKED, &call);
        return;
    }
    run_without_subnormals(routine->kernel, &call);
}

void sequence_evaluate_many(const Sequence *sequence, Lanes parameters[][VALUE_SETS],
                            Lanes results[VALUE_SETS]) {
    const unsigned kind = KERNEL_MANY_VALUES | KERNEL_ROUGH;
    const size_t copies = sequence->model->code->routines[kind].loop.copies;
    for (size_t set = 0; set < VALUE_SETS; set += copies) {
        sequence_evaluate(sequence, kind, (const Lanes *)parameters + set, LANES, results + set);
    }
}

void sequence_evaluate_at(const Sequence *sequence, unsigned kind, const Parameters *parameters,
                          Lanes *results) {
    Lanes lanes[MAX_PARAMETERS];
    for (size_t p = 0; p < sequence->model->parameter_count; p++) {
        lanes[p] = lanes_of(parameters->of[p]);
    }
    sequence_evaluate(sequence, kind, lanes, 1, results);
}

double sequence_log_likelihood(const Sequence *sequence, const Parameters *parameters) {
    Lanes result;
    sequence_evaluate_at(sequence, KERNEL_VALUE, parameters, &result);
    return result.at[0];
}

/* Cuts the trials wherever any lane starts afresh or runs out. */
static void cut_runs(Sequence *pack, const Sequence *const *sequences, size_t count) {
    OWNED unsigned *fresh = NEW(unsigned, pack->count);
    size_t capacity = 0;
    for (size_t lane = 0; lane < count; lane++) {
        for (size_t s = 0, t = 0; s < sequences[lane]->run_count; s++) {
            fresh[t] |= 1U << lane;
            t += sequences[lane]->runs[s].count;
        }
    }
    for (size_t t = 0; t < pack->count; t++) {
        unsigned active = 0;
        for (size_t lane = 0; lane < count; lane++) {
            active |= (unsigned)(t < sequences[lane]->count) << lane;
        }
        if (t == 0 || fresh[t] || active != pack->runs[pack->run_count - 1].active) {
            RESERVE(pack->runs, capacity, pack->run_count + 1);
            pack->runs[pack->run_count++] = (TrialRun){0, fresh[t], active, NULL};
        }
        pack->runs[pack->run_count - 1].count++;
    }
}

static bool needs_doubles(const Sequence *pack) {
    size_t ready = 0;
    size_t in_floats = 0;
    for (unsigned kind = KERNEL_PACKED; kind < KERNEL_STEP; kind++) {
        ready += pack->model->code->routines[kind].is_ready;
        in_floats += runs_in_floats(pack, kind);
    }
    return in_floats == 0 || in_floats < ready;
}

Pack pack_of(const Sequence *const *sequences, size_t count) {
    Sequence pack = {.model = sequences[0]->model, .fits_floats = true};
    for (size_t lane = 0; lane < count; lane++) {
        pack.count = size_max(pack.count, sequences[lane]->count);
        pack.fits_floats &= sequences[lane]->fits_floats;
    }
    const size_t width = input_count(pack.model);
    const size_t size = pack.count * width * LANES;
    pack.rough_inputs = NEW_ALIGNED(float, size);
    pack.inputs = needs_doubles(&pack) ? NEW_ALIGNED(double, size) : NULL;
    enum { TILE = 128 }; /* so that each line of the cache is filled while it is there */
    for (size_t first = 0; first < pack.count * width; first += TILE) {
        for (size_t lane = 0; lane < count; lane++) {
            const Sequence *source = sequences[lane];
            const size_t end = size_min(first + TILE, source->count * width);
            for (size_t i = first; i < end; i++) {
                pack.rough_inputs[i * LANES + lane] = source->rough_inputs[i];
            }
            for (size_t i = first; pack.inputs && i < end; i++) {
                pack.inputs[i * LANES + lane] = source->inputs[i];
            }
        }
    }
    cut_runs(&pack, sequences, count);
    return (Pack){pack, count};
}

void pack_free(Pack *pack) {
    sequence_free(&pack->lanes);
}

void pack_evaluate(const Pack *pack, unsigned kind, const Lanes *parameters, Lanes *results) {
    sequence_evaluate(&pack->lanes, kind, parameters, pack->count, results);
}
