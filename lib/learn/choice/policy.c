#include "learn/choice/policy.h"

#include "learn/choice/lanes.h"

PolicyFitter policy_fitter(const Likelihood *likelihood) {
    const ChoiceModel *model = likelihood->learner.model;
    PolicyFitter fitter = {
        .likelihood = likelihood,
        .margins = lanes_new(likelihood->scored_count * likelihood->rival_count),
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
 * softmax, and its top logit. Returns the sum of exp(logit - top). */
VECTOR_INLINE Floats add_trial(Slopes *total, const Floats *margins, const float *stays,
                               const Floats weights[2], size_t rival_count, bool sticky) {
    Floats logits[MAX_ARMS];
    Floats top = {0};
    for (size_t r = 0; r < rival_count; r++) {
        logits[r] = weights[0] * margins[r];
        if (sticky) {
            logits[r] += weights[1] * stays[r];
        }
        top = floats_max(logits[r], top);
    }
    Floats sum = {0};
    if (rival_count == 1) {
        Floats lesser = floats_exp(logits[0] - 2 * top);
        sum = 1 + lesser;
        logits[0] = floats_select(logits[0] > 0, (Floats){0} + 1, lesser);
    } else {
        sum = floats_exp(-top);
        for (size_t r = 0; r < rival_count; r++) {
            logits[r] = floats_exp(logits[r] - top);
            sum += logits[r];
        }
    }
    Floats share = 1 / sum;
    Slopes mean = {0};
    for (size_t r = 0; r < rival_count; r++) {
        Floats probability = logits[r] * share;
        mean.b += probability * margins[r];
        mean.s += probability * stays[r];
        mean.bb += probability * margins[r] * margins[r];
        mean.bs += probability * margins[r] * stays[r];
        mean.ss += probability * stays[r] * stays[r];
    }
    total->nll += top;
    total->b += mean.b;
    total->bb += mean.bb - mean.b * mean.b;
    if (sticky) {
        total->s += mean.s;
        total->bs += mean.bs - mean.b * mean.s;
        total->ss += mean.ss - mean.s * mean.s;
    }
    return sum;
}

VECTOR_INLINE Slopes sum_trials(const PolicyFitter *fitter, const Floats weights[2],
                                size_t rival_count, bool sticky) {
    enum { TRIALS_PER_PRODUCT = 20, MANTISSA_BITS = 23, EXPONENT_BIAS = 127 };
    const Likelihood *likelihood = fitter->likelihood;
    Slopes total = {0};
    Floats product = (Floats){0} + 1;
    Ints doublings = {0};
    for (size_t first = 0; first < likelihood->scored_count; first += TRIALS_PER_PRODUCT) {
        size_t end = size_min(first + TRIALS_PER_PRODUCT, likelihood->scored_count);
        for (size_t i = first * rival_count; i < end * rival_count; i += rival_count) {
            product *= add_trial(&total, &fitter->margins[i], &likelihood->stay_margins[i], weights,
                                 rival_count, sticky);
        }
        /* The exponent moves to a count before the product can overflow. */
        Ints exponent = ((Ints)product >> MANTISSA_BITS) - EXPONENT_BIAS;
        product = (Floats)((Ints)product - (exponent << MANTISSA_BITS));
        doublings += exponent;
    }
    for (size_t lane = 0; lane < FLOAT_LANES; lane++) {
        total.nll[lane] += logf(product[lane]) + (float)doublings[lane] * (float)M_LN2;
    }
    return total;
}

VECTORISED static void find_slopes(const PolicyFitter *fitter, const PolicyFit *fits,
                                   Slopes *slopes) {
    const ChoiceModel *model = fitter->likelihood->learner.model;
    Floats weights[2] = {0};
    for (size_t lane = 0; lane < FLOAT_LANES; lane++) {
        weights[0][lane] = (float)(fits[lane].beta * model->reward_scale);
        weights[1][lane] = (float)fits[lane].stickiness;
    }
    if (model->arm_count > 2) {
        *slopes = sum_trials(fitter, weights, model->arm_count - 1, true);
    } else if (model_uses(model, STICKINESS)) {
        *slopes = sum_trials(fitter, weights, 1, true);
    } else {
        *slopes = sum_trials(fitter, weights, 1, false);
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
        fits[lane].stickiness = model->fixed.of[STICKINESS];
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
}
