#include "learn/choice/policy.h"

#include "learn/choice/lanes.h"

PolicyFitter policy_fitter(const Likelihood *likelihood) {
    const ChoiceModel *model = likelihood->learner.model;
    PolicyFitter fitter = {
        .likelihood = likelihood,
        .margins =
            memory_aligned(likelihood->scored_count * likelihood->rival_count, sizeof(Floats)),
        .usual_stickiness = model->fixed.of[STICKINESS],
    };
    if (model->fitted[BETA]) {
        fitter.beta_penalty = penalty_of(model->priors[BETA], model->ranges[BETA]);
    }
    if (model->fitted[STICKINESS]) {
        fitter.stickiness_penalty =
            penalty_of(model->priors[STICKINESS], model->ranges[STICKINESS]);
    }
    return fitter;
}

void policy_fitter_free(PolicyFitter *fitter) {
    free(fitter->margins);
}

/* Narrows the margins to floats, and guesses beta in their units: a little more than Newton's
 * first step from zero, which always falls short. */
VECTORISED static void load_margins(PolicyFitter *fitter, size_t first, Floats *guess) {
    typedef double WideDoubles VECTOR_OF(FLOAT_LANES * sizeof(double));
    const Likelihood *likelihood = fitter->likelihood;
    const Doubles *margins = likelihood->margins + first / DOUBLE_LANES;
    size_t width = likelihood->learner.width;
    size_t count = likelihood->scored_count * likelihood->rival_count;
    float per_reward = (float)(1 / likelihood->learner.model->reward_scale);
    Floats *narrow = fitter->margins;
    Floats sum = {0};
    Floats squares = {0};
    for (size_t i = 0; i < count; i++) {
        Floats margin = __builtin_convertvector(*(const WideDoubles *)&margins[i * width], Floats);
        margin *= per_reward;
        narrow[i] = margin;
        sum += margin;
        squares += margin * margin;
    }
    *guess = -3 * sum / (squares + 1e-20F);
}

/* The nll and its derivatives by beta (b) and stickiness (s). */
typedef struct {
    Floats nll, b, s, bb, bs, ss;
} Slopes;

/* Adds a trial's derivatives, which are the means and covariances of its margins under the
 * softmax, and returns 1 / P(choice). Logits are in bits; any that would overflow is cut short,
 * and the excess goes straight to the nll. */
VECTOR_INLINE Floats add_trial(Slopes *total, const Floats *margins, const float *stays,
                               const Floats weights[2], size_t rival_count, bool sticky) {
    const Floats lowest = (Floats){0} - 30;
    const Floats highest = (Floats){0} + 60;
    Floats sum = (Floats){0} + 1;
    Slopes moments = {0};
    EACH_RIVAL(r, rival_count) {
        Floats logit = weights[0] * margins[r];
        if (sticky) {
            logit += weights[1] * stays[r];
        }
        Ints high = logit > highest;
        total->nll += floats_select(high, logit - highest, (Floats){0});
        logit = floats_select(high, highest, floats_select(logit < lowest, lowest, logit));
        Floats odds = floats_exp2(logit);
        sum += odds;
        moments.b += odds * margins[r];
        moments.s += odds * stays[r];
        moments.bb += odds * margins[r] * margins[r];
        moments.bs += odds * margins[r] * stays[r];
        moments.ss += odds * stays[r] * stays[r];
    }
    Floats share = 1 / sum;
    Floats b = moments.b * share;
    Floats s = moments.s * share;
    total->b += b;
    total->bb += moments.bb * share - b * b;
    if (sticky) {
        total->s += s;
        total->bs += moments.bs * share - b * s;
        total->ss += moments.ss * share - s * s;
    }
    return sum;
}

/* The nll is the logarithm of a product, whose exponents are added and mantissas multiplied. */
VECTOR_INLINE Slopes sum_trials(const PolicyFitter *fitter, const Floats weights[2],
                                size_t rival_count, bool sticky) {
    enum { TRIALS_PER_LOG = 120, MANTISSA_BITS = 23, EXPONENT_BIAS = 127 };
    const Likelihood *likelihood = fitter->likelihood;
    Slopes total = {0};
    for (size_t first = 0; first < likelihood->scored_count; first += TRIALS_PER_LOG) {
        size_t end = size_min(first + TRIALS_PER_LOG, likelihood->scored_count);
        Floats mantissas = (Floats){0} + 1;
        Ints exponents = {0};
        for (size_t i = first * rival_count; i < end * rival_count; i += rival_count) {
            Ints bits = (Ints)add_trial(&total, &fitter->margins[i], &likelihood->stay_margins[i],
                                        weights, rival_count, sticky);
            Ints exponent = (bits >> MANTISSA_BITS) - EXPONENT_BIAS;
            mantissas *= (Floats)(bits - (exponent << MANTISSA_BITS));
            exponents += exponent;
        }
        Floats logs;
        for (size_t lane = 0; lane < FLOAT_LANES; lane++) {
            logs[lane] = log2f(mantissas[lane]) + (float)exponents[lane];
        }
        total.nll += logs;
    }
    total.nll *= (float)M_LN2;
    return total;
}

VECTORISED static void find_slopes(const PolicyFitter *fitter, const PolicyFit *fits,
                                   Slopes *slopes) {
    const ChoiceModel *model = fitter->likelihood->learner.model;
    Floats weights[2] = {0};
    for (size_t lane = 0; lane < FLOAT_LANES; lane++) {
        weights[0][lane] = (float)(fits[lane].beta * model->reward_scale * M_LOG2E);
        weights[1][lane] = (float)(fits[lane].stickiness * M_LOG2E);
    }
    if (model->arm_count == 2 && !model_uses(model, STICKINESS)) {
        *slopes = sum_trials(fitter, weights, 1, false);
    } else if (model->arm_count == 2) {
        *slopes = sum_trials(fitter, weights, 1, true);
    } else if (model->arm_count == 3) {
        *slopes = sum_trials(fitter, weights, 2, true);
    } else if (model->arm_count == 4) {
        *slopes = sum_trials(fitter, weights, 3, true);
    } else {
        *slopes = sum_trials(fitter, weights, model->arm_count - 1, true);
    }
}

static Interval beta_limits(const ChoiceModel *model) {
    double top = model->ranges[BETA].to;
    double bottom = 0.01 / model->reward_scale;
    double fixed = model->fixed.of[BETA];
    return model->fitted[BETA] ? (Interval){bottom < top ? bottom : top, top}
                               : (Interval){fixed, fixed};
}

/* Minimises slope (x - beta) + curvature (x - beta)^2 / 2 - barrier log x. Taking the prior's
 * logarithm as it is spares the many steps that a parabola needs near zero. */
static double step_with_barrier(double beta, double slope, double curvature, double barrier) {
    double linear = slope - curvature * beta;
    double root = sqrt(linear * linear + 4 * curvature * barrier);
    return linear > 0 ? 2 * barrier / (root + linear) : (root - linear) / (2 * curvature);
}

static double penalties(const PolicyFitter *fitter, const PolicyFit *fit) {
    return penalty_at(&fitter->beta_penalty, fit->beta) +
           penalty_at(&fitter->stickiness_penalty, fit->stickiness);
}

/* Takes one bounded Newton step, and returns what it is expected to gain. */
static double improve(const PolicyFitter *fitter, const Slopes *slopes, size_t lane,
                      PolicyFit *fit) {
    const ChoiceModel *model = fitter->likelihood->learner.model;
    const Penalty *on_beta = &fitter->beta_penalty;
    const Penalty *on_stickiness = &fitter->stickiness_penalty;
    double scale = model->reward_scale;
    double b = slopes->b[lane] * scale;
    double bb = (fabsf(slopes->bb[lane]) + 1e-12) * scale * scale;
    double s = slopes->s[lane];
    double bs = slopes->bs[lane] * scale;
    double ss = slopes->ss[lane] * 1.001 + 1e-6;

    /* Stickiness is eliminated first: for a step db in beta, its best step is alone + tied db. */
    double give = model->fitted[STICKINESS] ? 1 / (ss + on_stickiness->quadratic) : 0;
    double alone = -(s + penalty_smooth_slope(on_stickiness, fit->stickiness)) * give;
    double tied = -bs * give;
    double beta =
        step_with_barrier(fit->beta, b + bs * alone + penalty_smooth_slope(on_beta, fit->beta),
                          fabs(bb + bs * tied) + on_beta->quadratic, on_beta->low);
    double ceiling = 5 * fit->beta + 2 / scale;
    beta = clamp(clamp(beta, (Interval){fit->beta / 3, ceiling}), beta_limits(model));
    double db = beta - fit->beta;
    double reach = 1 + fabs(fit->stickiness);
    double ds = clamp(alone + tied * db, (Interval){-reach, reach});

    double change = b * db + s * ds + (bb * db * db + ss * ds * ds) / 2 + bs * db * ds;
    double former_penalty = fit->penalty;
    fit->beta = beta;
    fit->stickiness += ds;
    fit->penalty = penalties(fitter, fit);
    fit->cost = slopes->nll[lane] + change + fit->penalty;
    return fabs(change + fit->penalty - former_penalty);
}

void policy_fit(PolicyFitter *fitter, size_t first, double cutoff, PolicyFit *fits) {
    enum { MAX_STEPS = 20 };
    const double close_enough = 0.1;
    const ChoiceModel *model = fitter->likelihood->learner.model;
    Floats guess;
    load_margins(fitter, first, &guess);
    for (size_t lane = 0; lane < FLOAT_LANES; lane++) {
        fits[lane].beta = clamp(guess[lane] / model->reward_scale, beta_limits(model));
        fits[lane].stickiness = fitter->usual_stickiness;
        fits[lane].penalty = penalties(fitter, &fits[lane]);
    }
    bool settled = false;
    for (int steps = 0; steps < MAX_STEPS && !settled; steps++) {
        Slopes slopes;
        find_slopes(fitter, fits, &slopes);
        settled = true;
        for (size_t lane = 0; lane < FLOAT_LANES; lane++) {
            double gain = improve(fitter, &slopes, lane, &fits[lane]);
            settled &= gain < close_enough || fits[lane].cost - 2 * gain > cutoff;
        }
    }
    if (model->fitted[STICKINESS]) {
        fitter->usual_stickiness = clamp(fits[FLOAT_LANES / 2].stickiness, (Interval){-2, 2});
    }
}
