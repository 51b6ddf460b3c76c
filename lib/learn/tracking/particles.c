/* Piray and Daw's particle filter: Kalman filters whose two variances diffuse, weighted by how
 * well each predicts the rewards. A vector lane holds a particle, and padding has no weight. */
#include "learn/tracking/kalman.h"

#include "stats/deviates.h"

static const double ETA = 0.9; /* the closer to 1, the slower the variances diffuse */
/* With this floor the particle that fits a reward best keeps some weight, however wild it is. */
static const double LEAST_WEIGHT = 1e-100;

typedef struct {
    Doubles value;
    Doubles uncertainty;
    Doubles volatility;
    Doubles stochasticity;
} Beliefs;

typedef struct {
    Beliefs beliefs;
    Beliefs drawn; /* by resampling */
    Doubles weight;
    Doubles surprise; /* half the squared error over its predicted variance */
    Longs real;       /* not padding */
} Bundle;

typedef struct {
    bool seeded;
    bool told; /* the first variances, which come with the first reward */
    _Alignas(sizeof(Doubles)) Deviates deviates;
    Bundle bundles[];
} Swarm;

VECTOR_INLINE Doubles unless_padding(const Bundle *bundle, Doubles values) {
    return doubles_select(bundle->real, values, doubles_of(0));
}

static void start(const Tracker *tracker, void *state, const Course *course, size_t trial) {
    Swarm *swarm = state;
    if (!swarm->seeded) {
        /* Branches from the far end, since a simulation with the same seed has the near ones. */
        deviates_start(&swarm->deviates, tracker->seed, ~tracker->branch);
        swarm->seeded = true;
    }
    swarm->told = false;
    const size_t count = tracker->particle_count;
    for (size_t i = 0; i < vectors_for(count); i++) {
        Bundle *bundle = &swarm->bundles[i];
        bundle->beliefs = (Beliefs){
            .value = doubles_of(course->inputs[INPUT_START][trial]),
            .uncertainty = doubles_of(tracker->values[KALMAN_FIRST_UNCERTAINTY]),

        };
        bundle->real = (Longs){0, 1, 2, 3} < (int64_t)(count - i * DOUBLE_LANES);
        bundle->weight = unless_padding(bundle, doubles_of(1 / (double)count));
    }
}

VECTOR_INLINE Doubles diffused(Doubles variance, Deviates *deviates) {
    Doubles factor = ETA * deviates_inverse_beta(deviates, 0.5 * ETA / (1 - ETA));
    return bounded_variances(variance * factor);
}

/* Multiplies each weight by the normal density of the reward, and returns the effective number of
 * particles. Densities are taken relative to the least surprise, so that not all underflow. */
VECTOR_INLINE double weigh(Bundle *bundles, size_t count, double reward) {
    Doubles least = doubles_of(DBL_MAX);
    for (Bundle *bundle = bundles; bundle < bundles + count; bundle++) {
        const Beliefs *beliefs = &bundle->beliefs;
        Doubles precision =
            1 / doubles_sqrt(beliefs->uncertainty + beliefs->volatility + beliefs->stochasticity);
        Doubles score = (reward - beliefs->value) * precision;
        bundle->surprise = doubles_min(0.5 * score * score, doubles_of(DBL_MAX));
        bundle->weight = doubles_max(bundle->weight, doubles_of(LEAST_WEIGHT)) * precision;
        least = doubles_select(bundle->real, doubles_min(least, bundle->surprise), least);
    }
    double offset = saturate(least[0], 0, least[1]);
    offset = saturate(saturate(offset, 0, least[2]), 0, least[3]);
    Doubles total = {0};
    for (Bundle *bundle = bundles; bundle < bundles + count; bundle++) {
        Doubles density = doubles_exp(doubles_min(offset - bundle->surprise, doubles_of(0)));
        bundle->weight = unless_padding(bundle, bundle->weight * density);
        total += bundle->weight;
    }
    const double scale = 1 / doubles_sum(total);
    Doubles squares = {0};
    for (Bundle *bundle = bundles; bundle < bundles + count; bundle++) {
        bundle->weight *= scale;
        squares += bundle->weight * bundle->weight;
    }
    return 1 / doubles_sum(squares);
}

static void draw(Bundle *bundles, size_t particle, size_t parent) {
    const Beliefs *from = &bundles[parent / DOUBLE_LANES].beliefs;
    Beliefs *to = &bundles[particle / DOUBLE_LANES].drawn;
    particle %= DOUBLE_LANES;
    parent %= DOUBLE_LANES;
    to->value[particle] = from->value[parent];
    to->uncertainty[particle] = from->uncertainty[parent];
    to->volatility[particle] = from->volatility[parent];
    to->stochasticity[particle] = from->stochasticity[parent];
}

/* Systematic resampling: evenly spaced points, from a random `phase`, on the summed weights. */
static void resample(Bundle *bundles, size_t count, double phase) {
    Bundle *last = &bundles[vectors_for(count) - 1];
    last->drawn = last->beliefs; /* for its padding, whose variances must not both be 0 */
    size_t parent = 0;
    double reach = bundles[0].weight[0];
    for (size_t particle = 0; particle < count; particle++) {
        while (reach * (double)count < (double)particle + phase && parent + 1 < count) {
            parent++;
            reach += bundles[parent / DOUBLE_LANES].weight[parent % DOUBLE_LANES];
        }
        draw(bundles, particle, parent);
    }
    for (Bundle *bundle = bundles; bundle < bundles + vectors_for(count); bundle++) {
        bundle->beliefs = bundle->drawn;
        bundle->weight = unless_padding(bundle, doubles_of(1 / (double)count));
    }
}

/* Takes each filter's Kalman step, and writes the weighted means. */
VECTOR_INLINE void update(Bundle *bundles, size_t count, const Course *course, size_t trial) {
    const double reward = course->inputs[INPUT_REWARD][trial];
    Beliefs mean = {0};
    Doubles mean_gain = {0};
    for (Bundle *bundle = bundles; bundle < bundles + count; bundle++) {
        Beliefs *beliefs = &bundle->beliefs;
        Doubles prior = beliefs->uncertainty + beliefs->volatility;
        Doubles gain = prior / (prior + beliefs->stochasticity);
        beliefs->value += gain * prediction_errors(reward, beliefs->value);
        beliefs->uncertainty = gain * beliefs->stochasticity;
        mean_gain += bundle->weight * gain;
        mean.value += bundle->weight * beliefs->value;
        mean.uncertainty += bundle->weight * beliefs->uncertainty;
        mean.volatility += bundle->weight * beliefs->volatility;
        mean.stochasticity += bundle->weight * beliefs->stochasticity;
    }
    course->estimate[trial] = saturate(doubles_sum(mean.value), -DBL_MAX, DBL_MAX);
    course->learning_rate[trial] = doubles_sum(mean_gain);
    course->details[KALMAN_UNCERTAINTY][trial] = doubles_sum(mean.uncertainty);
    course->details[KALMAN_VOLATILITY][trial] = doubles_sum(mean.volatility);
    course->details[KALMAN_STOCHASTICITY][trial] = doubles_sum(mean.stochasticity);
}

VECTORISED static void learn(const Tracker *tracker, void *state, const Course *course, size_t from,
                             size_t to) {
    Swarm *swarm = state;
    Deviates deviates = swarm->deviates;
    const size_t particles = tracker->particle_count;
    const size_t count = vectors_for(particles);
    for (size_t i = 0; !swarm->told && i < count; i++) {
        Beliefs *beliefs = &swarm->bundles[i].beliefs;
        beliefs->volatility = doubles_of(course->inputs[INPUT_VOLATILITY][from]);
        beliefs->stochasticity = doubles_of(course->inputs[INPUT_STOCHASTICITY][from]);
    }
    swarm->told = true;
    for (size_t trial = from; trial < to; trial++) {
        for (size_t i = 0; i < count; i++) {
            Beliefs *beliefs = &swarm->bundles[i].beliefs;
            beliefs->volatility = diffused(beliefs->volatility, &deviates);
            beliefs->stochasticity = diffused(beliefs->stochasticity, &deviates);
        }
        double effective = weigh(swarm->bundles, count, course->inputs[INPUT_REWARD][trial]);
        if (effective < 0.5 * (double)particles) {
            resample(swarm->bundles, particles, deviates_uniform(&deviates)[0]);
        }
        update(swarm->bundles, count, course, trial);
    }
    swarm->deviates = deviates;
}

Tracker particles_tracker(const double *parameters, size_t count, uint64_t seed) {
    return (Tracker){
        .state_size = sizeof(Swarm) + vectors_for(count) * sizeof(Bundle),
        .start = start,
        .learn = learn,
        .detail_count = KALMAN_DETAIL_COUNT,
        .parameter_count = KALMAN_FIRST_UNCERTAINTY + 1,
        .values = parameters,
        .particle_count = count,
        .seed = seed,
    };
}
