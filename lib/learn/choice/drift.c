#include "learn/choice/drift.h"

#include "base/memory.h"
#include "learn/choice/fit.h"
#include "learn/choice/replica.h"

#include <math.h>

/* Each model adds trends to the one before, and starts from its fit. */
enum { STEADY, NULL_MODEL, ALTERNATIVE, MODEL_COUNT };

typedef struct {
    ChoiceFit fits[MODEL_COUNT];
    double statistic;
} Ladder;

static Ladder climb(const ChoiceModel models[MODEL_COUNT], ChoiceSequence sequence) {
    Ladder ladder;
    for (size_t m = 0; m < MODEL_COUNT; m++) {
        OWNED_BY(likelihood_free) Likelihood likelihood;
        likelihood_init(&likelihood, &models[m], (ChoiceData){.sequence = sequence});
        ladder.fits[m] = m == STEADY ? fit_globally(&likelihood)
                                     : fit_locally(&likelihood, &ladder.fits[m - 1].parameters);
    }
    /* The null model is the alternative at a trend of zero, so it bears that penalty too. */
    const ChoiceModel *model = &models[ALTERNATIVE];
    Penalty penalty = penalty_of(model->priors[BIAS_TREND], model->ranges[BIAS_TREND]);
    double null_nlpp = ladder.fits[NULL_MODEL].nlpp + penalty_at(&penalty, 0);
    ladder.statistic = fmax(2 * (null_nlpp - ladder.fits[ALTERNATIVE].nlpp), 0);
    return ladder;
}

static double shift_logit(double rate, double shift) {
    return rate * exp(shift) / (1 + rate * expm1(shift));
}

/* `time` runs from -1/2 to 1/2. */
static double bias_at(const Parameters *parameters, double time) {
    const double *of = parameters->of;
    return shift_logit(of[ALPHA_POS], time * (of[RATE_TREND] + of[BIAS_TREND] / 2)) -
           shift_logit(of[ALPHA_NEG], time * (of[RATE_TREND] - of[BIAS_TREND] / 2));
}

BiasDrift drift_test(const ChoiceModel *model, ChoiceSequence sequence, size_t most_resamples,
                     gsl_rng *rng) {
    ChoiceModel models[MODEL_COUNT] = {*model, *model};
    models[NULL_MODEL].fitted[RATE_TREND] = true;
    models[NULL_MODEL].fitted[BETA_TREND] = model->fitted[BETA];
    models[ALTERNATIVE] = models[NULL_MODEL];
    models[ALTERNATIVE].fitted[BIAS_TREND] = true;

    Ladder real = climb(models, sequence);
    BiasDrift drift = {.bias_first = bias_at(&real.fits[ALTERNATIVE].parameters, -0.5),
                       .bias_last = bias_at(&real.fits[ALTERNATIVE].parameters, 0.5),
                       .statistic = real.statistic};

    /* Besag and Clifford's sequential p: once enough replicas have matched the statistic, more
     * would only refine a p that is plainly large. */
    enum { ENOUGH = 10 };
    const double tie = 1e-6;
    OWNED_BY(replicator_free) Replicator replicator = replicator_of(sequence, model->arm_count);
    size_t matched = 0;
    for (; drift.resamples < most_resamples && matched < ENOUGH; drift.resamples++) {
        ChoiceSequence replica = replicator_play(&replicator, &models[NULL_MODEL],
                                                 &real.fits[NULL_MODEL].parameters, rng);
        matched += climb(models, replica).statistic >= real.statistic - tie;
    }
    size_t self = matched < ENOUGH;
    drift.p =
        most_resamples > 0 ? (double)(matched + self) / (double)(drift.resamples + self) : NAN;
    return drift;
}
