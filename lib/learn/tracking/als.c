/* Autocovariance least squares. A helper with the fixed rate L makes errors whose autocovariance
 * at lag j is linear in the two variances. With g = 1 - L,
 *
 *     b_0 = vol / (L (2 - L)) + 2 sto / (2 - L)
 *     b_j = vol g^j / (L (2 - L)) + sto (L g^j / (2 - L) - L g^(j-1))
 *
 * The design is fixed, so each estimate is a fixed weighted sum of the sample autocovariances. */
#include "learn/tracking/kalman.h"

#include "base/simd_math.h"

enum { LAGS = 10, LAG_VECTORS = (LAGS + DOUBLE_LANES - 1) / DOUBLE_LANES };

static const double HELPER_RATE = 0.5;
static const double GREATEST_ERROR = 1e140; /* so that sums of products stay finite */

/* A number for each lag, and padding. */
typedef union {
    double at[LAG_VECTORS * DOUBLE_LANES];
    Doubles vectors[LAG_VECTORS];
} Lags;

typedef struct {
    Lags volatility;
    Lags stochasticity;
} Regression;

typedef struct {
    Kalman kalman;
    double helper;
    double count;         /* of rewards seen */
    double volatility;    /* NAN until every lag has been seen */
    double stochasticity; /* likewise */
    Lags errors;          /* the helper's, latest first */
    Lags products;        /* summed over the trials */
    Regression weights;
} Als;

/* (X'X)^-1 X' for the two columns of the design X. */
static Regression least_squares_weights(void) {
    const double rate = HELPER_RATE;
    double u[LAGS] = {1 / (rate * (2 - rate))};
    double v[LAGS] = {2 / (2 - rate), rate * (1 - rate) / (2 - rate) - rate};
    double uu = 0;
    double uv = 0;
    double vv = 0;
    for (size_t lag = 0; lag < LAGS; lag++) {
        u[lag] = lag > 0 ? u[lag - 1] * (1 - rate) : u[lag];
        v[lag] = lag > 1 ? v[lag - 1] * (1 - rate) : v[lag];
        uu += u[lag] * u[lag];
        uv += u[lag] * v[lag];
        vv += v[lag] * v[lag];
    }
    Regression weights = {0};
    for (size_t lag = 0; lag < LAGS; lag++) {
        weights.volatility.at[lag] = (vv * u[lag] - uv * v[lag]) / (uu * vv - uv * uv);
        weights.stochasticity.at[lag] = (uu * v[lag] - uv * u[lag]) / (uu * vv - uv * uv);
    }
    return weights;
}

static void start(const Tracker *tracker, void *state, const Course *course, size_t trial) {
    double value = course->inputs[INPUT_START][trial];
    *(Als *)state = (Als){
        .kalman = {.value = value, .uncertainty = tracker->values[KALMAN_FIRST_UNCERTAINTY]},
        .helper = value,
        .volatility = NAN,
        .stochasticity = NAN,
        .weights = least_squares_weights(),
    };
}

VECTOR_INLINE void observe(Als *als, double reward) {
    double error = prediction_error(reward, als->helper);
    als->helper += HELPER_RATE * error;
    als->count++;
    error = saturate(error, -GREATEST_ERROR, GREATEST_ERROR);
    double carried = error;
#pragma GCC unroll LAG_VECTORS
    for (size_t i = 0; i < LAG_VECTORS; i++) {
        Doubles former = als->errors.vectors[i];
        als->errors.vectors[i] = (Doubles){carried, former[0], former[1], former[2]};
        als->products.vectors[i] += als->errors.vectors[i] * error;
        carried = former[3];
    }
}

VECTOR_INLINE void estimate_variances(Als *als) {
    /* The padding has no weight, and its lag of 0 keeps it from dividing by 0. */
    static const Lags lags = {{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}};
    Doubles volatility_terms = {0};
    Doubles stochasticity_terms = {0};
#pragma GCC unroll LAG_VECTORS
    for (size_t i = 0; i < LAG_VECTORS; i++) {
        Doubles covariances = als->products.vectors[i] / (als->count - lags.vectors[i]);
        volatility_terms += als->weights.volatility.vectors[i] * covariances;
        stochasticity_terms += als->weights.stochasticity.vectors[i] * covariances;
    }
    /* A negative estimate becomes 0, and the other takes the sum. */
    double volatility = doubles_sum(volatility_terms);
    double sum = saturate(volatility + doubles_sum(stochasticity_terms), 0, DBL_MAX);
    als->volatility = saturate(volatility, 0, sum);
    als->stochasticity = sum - als->volatility;
}

VECTORISED static void learn(const Tracker *tracker, void *state, const Course *course, size_t from,
                             size_t to) {
    (void)tracker;
    Als als = *(Als *)state;
    for (size_t trial = from; trial < to; trial++) {
        double reward = course->inputs[INPUT_REWARD][trial];
        double gain = HELPER_RATE;
        observe(&als, reward);
        if (als.count > LAGS) {
            gain = kalman_learn(&als.kalman, reward, als.volatility, als.stochasticity);
        } else {
            als.kalman.value = als.helper;
        }
        if (als.count >= LAGS) {
            estimate_variances(&als);
        }
        course->estimate[trial] = als.kalman.value;
        course->learning_rate[trial] = gain;
        course->details[KALMAN_UNCERTAINTY][trial] = als.kalman.uncertainty;
        course->details[KALMAN_VOLATILITY][trial] = als.volatility;
        course->details[KALMAN_STOCHASTICITY][trial] = als.stochasticity;
    }
    *(Als *)state = als;
}

Tracker als_tracker(const double *parameters) {
    return (Tracker){
        .state_size = sizeof(Als),
        .start = start,
        .learn = learn,
        .detail_count = KALMAN_DETAIL_COUNT,
        .parameter_count = KALMAN_FIRST_UNCERTAINTY + 1,
        .values = parameters,
    };
}
