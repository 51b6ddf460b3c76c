#include "learn/choice/drift.h"

#include "base/memory.h"
#include "learn/choice/fit.h"
#include "learn/choice/replica.h"

#include <math.h>

typedef struct {
    const ChoiceModel *steady;
    ChoiceModel null;
    ChoiceModel alternative;
} Hypotheses;

typedef struct {
    ChoiceFit null;
    ChoiceFit alternative;
    double statistic;
} Comparison;

static Hypotheses hypotheses_of(const ChoiceModel *model) {
    Hypotheses hypotheses = {.steady = model, .null = *model};
    hypotheses.null.fitted[RATE_TREND] = true;
    hypotheses.null.fitted[BETA_TREND] = model->fitted[BETA];
    /* Unless beta may bend, a bend in it is taken for a trend in the bias. */
    hypotheses.null.fitted[BETA_BEND] = model->fitted[BETA];
    hypotheses.alternative = hypotheses.null;
    hypotheses.alternative.fitted[BIAS_TREND] = true;
    return hypotheses;
}

/* Fits from the starts, and puts each fit in its start's place. Returns the best, and leaves the
 * count at one if they agree. */
static ChoiceFit descend(const ChoiceModel *model, ChoiceSequence sequence, Parameters starts[2],
                         size_t *count) {
    const double agreement = 0.01;
    OWNED_BY(likelihood_free) Likelihood likelihood;
    likelihood_init(&likelihood, model, (ChoiceData){.sequence = sequence});
    ChoiceFit first = fit_locally(&likelihood, &starts[0]);
    ChoiceFit second = *count > 1 ? fit_locally(&likelihood, &starts[1]) : first;
    starts[0] = first.parameters;
    starts[1] = second.parameters;
    *count = fabs(first.nlpp - second.nlpp) < agreement ? 1 : 2;
    return second.nlpp < first.nlpp ? second : first;
}

static Comparison compare(const Hypotheses *hypotheses, ChoiceSequence sequence) {
    OWNED_BY(likelihood_free) Likelihood likelihood;
    likelihood_init(&likelihood, hypotheses->steady, (ChoiceData){.sequence = sequence});
    Parameters steady = fit_globally(&likelihood).parameters;

    /* A steady fit mimics a rising beta with very slow rates, so moderate ones are tried too. */
    Parameters starts[2] = {steady, steady};
    starts[1].of[ALPHA_POS] = starts[1].of[ALPHA_NEG] = 0.2;
    starts[1].of[BETA] = 3 / hypotheses->steady->reward_scale;
    size_t count = 2;
    const ChoiceModel *wider = &hypotheses->alternative;
    Comparison comparison = {.null = descend(&hypotheses->null, sequence, starts, &count)};
    comparison.alternative = descend(wider, sequence, starts, &count);

    /* The null model is the alternative at a trend of zero, so it bears that penalty too. */
    Penalty penalty = penalty_of(wider->priors[BIAS_TREND], wider->ranges[BIAS_TREND]);
    double fall = comparison.null.nlpp + penalty_at(&penalty, 0) - comparison.alternative.nlpp;
    comparison.statistic = fmax(2 * fall, 0);
    return comparison;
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
    Hypotheses hypotheses = hypotheses_of(model);
    Comparison real = compare(&hypotheses, sequence);
    BiasDrift drift = {.bias_first = bias_at(&real.alternative.parameters, -0.5),
                       .bias_last = bias_at(&real.alternative.parameters, 0.5),
                       .statistic = real.statistic};

    /* Besag and Clifford's sequential p: once enough replicas have matched the statistic, more
     * would only refine a p that is plainly large. */
    enum { ENOUGH = 10 };
    const double tie = 1e-6;
    OWNED_BY(replicator_free) Replicator replicator = replicator_of(sequence, model->arm_count);
    size_t matched = 0;
    for (; drift.resamples < most_resamples && matched < ENOUGH; drift.resamples++) {
        ChoiceSequence replica =
            replicator_play(&replicator, &hypotheses.null, &real.null.parameters, rng);
        matched += compare(&hypotheses, replica).statistic >= real.statistic - tie;
    }
    size_t self = matched < ENOUGH;
    drift.p =
        most_resamples > 0 ? (double)(matched + self) / (double)(drift.resamples + self) : NAN;
    return drift;
}
