#include "learn/engram/circuit.h"

#include "base/memory.h"

#include <math.h>
#include <string.h>

/* The paper's constants. */
static const double TRANSITION_RATE = 0.4;
static const double FAST_RATE = 0.6;
static const double SLOW_RATE = 0.2;
static const double SURPRISE_FOR_BIRTH = 0.3;
static const double ACTIVATION_AGAINST_BIRTH = 0.3;
static const double COMPETITION = 10;
static const double FAST_FOR_SLOW = 0.4;
static const double FAST_TO_SURVIVE = 0.1;
enum { VALUE_HORIZON = 3 };

/* The reconstruction's. */
static const double TRACE_KEPT = 0.6;
static const double ERROR_FOR_BIRTH = 0.1;
static const double FAST_AT_BIRTH = 0.12;

double engram_strength(const Engram *engram) {
    return (engram->fast + engram->slow) / 2;
}

static Pattern next_trace(const Circuit *circuit, const Pattern *trace) {
    Pattern next;
    for (size_t i = 0; i < MAX_STIMULI; i++) {
        next.at[i] = pattern_dot(&circuit->transitions[i], trace);
    }
    return next;
}

/* Sets the activations, and gives each channel's outcome less its prediction. */
static void find_errors(Circuit *circuit, size_t stimulus, double errors[CHANNEL_COUNT]) {
    double predictions[CHANNEL_COUNT] = {0};
    for (size_t i = 0; i < circuit->count; i++) {
        Engram *engram = &circuit->engrams[i];
        engram->activation = pattern_dot(&engram->template, &circuit->trace);
        predictions[engram->channel] +=
            engram->valence * engram_strength(engram) * engram->activation;
    }
    errors[REWARD] = (stimulus == REWARD ? 1 : 0) - fmax(predictions[REWARD], 0);
    errors[PUNISHMENT] = (stimulus == PUNISHMENT ? -1 : 0) - fmin(predictions[PUNISHMENT], 0);
}

/* An engram that is active, and would grow on this error, can explain it. */
static bool is_explained(const Circuit *circuit, size_t channel, double error) {
    for (size_t i = 0; i < circuit->count; i++) {
        const Engram *engram = &circuit->engrams[i];
        if (engram->channel == channel && engram->valence * error > 0 &&
            engram->activation >= ACTIVATION_AGAINST_BIRTH) {
            return true;
        }
    }
    return false;
}

static void give_birth(Circuit *circuit, size_t channel, double error, const char *context) {
    RESERVE(circuit->engrams, circuit->capacity, circuit->count + 1);
    circuit->engrams[circuit->count++] = (Engram){
        .number = ++circuit->born,
        .context = context,
        .channel = channel,
        .valence = copysign(1, error),
        .template = circuit->trace,
        .fast = FAST_AT_BIRTH,
    };
}

/* The logit of an engram's claim on a channel's error. */
static double claim(const Engram *engram, size_t channel, double error) {
    return engram->channel == channel ? COMPETITION * (engram->activation + engram->valence * error)
                                      : -INFINITY;
}

static void adapt(Circuit *circuit, size_t channel, double error, bool competing) {
    double strongest = -INFINITY;
    for (size_t i = 0; i < circuit->count; i++) {
        strongest = fmax(strongest, claim(&circuit->engrams[i], channel, error));
    }
    double total = 0;
    for (size_t i = 0; i < circuit->count; i++) {
        total += exp(claim(&circuit->engrams[i], channel, error) - strongest);
    }
    for (size_t i = 0; i < circuit->count; i++) {
        Engram *engram = &circuit->engrams[i];
        if (engram->channel != channel) {
            continue;
        }
        double belief = competing ? exp(claim(engram, channel, error) - strongest) / total : 1;
        double teaching = belief * engram->activation * engram->valence * error;
        if (engram->fast > FAST_FOR_SLOW || engram->slow > 0) {
            engram->slow = fmax(0, engram->slow + SLOW_RATE * teaching);
        }
        engram->fast = fmax(0, engram->fast + FAST_RATE * teaching);
    }
}

static void remove_faded(Circuit *circuit) {
    size_t kept = 0;
    for (size_t i = 0; i < circuit->count; i++) {
        if (circuit->engrams[i].fast >= FAST_TO_SURVIVE || circuit->engrams[i].slow > 0) {
            circuit->engrams[kept++] = circuit->engrams[i];
        }
    }
    circuit->count = kept;
}

/* Mixes the stimulus into the trace, and learns that transition by least mean squares. */
static void advance_trace(Circuit *circuit, size_t stimulus) {
    Pattern mixed = {0};
    pattern_add(&mixed, TRACE_KEPT, &circuit->trace);
    pattern_add(&mixed, 1 - TRACE_KEPT, &circuit->codes[stimulus]);
    Pattern trace = {0};
    pattern_add(&trace, 1 / sqrt(pattern_dot(&mixed, &mixed)), &mixed);
    const Pattern expected = next_trace(circuit, &circuit->trace);
    for (size_t i = 0; i < MAX_STIMULI; i++) {
        pattern_add(&circuit->transitions[i], TRANSITION_RATE * (trace.at[i] - expected.at[i]),
                    &circuit->trace);
    }
    circuit->trace = trace;
}

void circuit_begin(Circuit *circuit, size_t odour) {
    circuit->trace = circuit->codes[odour];
}

void circuit_step(Circuit *circuit, size_t stimulus, bool competing, const char *context) {
    double errors[CHANNEL_COUNT];
    find_errors(circuit, stimulus, errors);
    const bool surprised = hypot(errors[REWARD], errors[PUNISHMENT]) > SURPRISE_FOR_BIRTH;
    for (size_t channel = 0; channel < CHANNEL_COUNT; channel++) {
        const double error = errors[channel];
        if (surprised && fabs(error) > ERROR_FOR_BIRTH && !is_explained(circuit, channel, error)) {
            give_birth(circuit, channel, error, context);
        } else {
            adapt(circuit, channel, error, competing);
        }
    }
    remove_faded(circuit);
    if (stimulus != NOTHING) {
        advance_trace(circuit, stimulus);
    }
}

void circuit_forget(Circuit *circuit) {
    free(circuit->engrams);
    circuit->engrams = NULL;
    circuit->count = circuit->capacity = circuit->born = 0;
    memset(circuit->transitions, 0, sizeof circuit->transitions);
}

double circuit_value(const Circuit *circuit, size_t odour) {
    Pattern trace = circuit->codes[odour];
    Pattern future = trace;
    for (size_t step = 0; step < VALUE_HORIZON; step++) {
        trace = next_trace(circuit, &trace);
        pattern_add(&future, 1, &trace);
    }
    double value = 0;
    for (size_t i = 0; i < circuit->count; i++) {
        const Engram *engram = &circuit->engrams[i];
        value +=
            engram->valence * engram_strength(engram) * pattern_dot(&engram->template, &future);
    }
    return value;
}

double preference_index(double value, double other_value) {
    return tanh((value - other_value) / 2);
}
