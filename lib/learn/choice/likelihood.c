#include "learn/choice/likelihood.h"

#include "learn/choice/lanes.h"

/* Long sequences take fewer points at a time, so that their margins stay in the cache. */
static size_t affordable_points(size_t margin_count) {
    const size_t cache_bytes = 384 << 10;
    size_t points = cache_bytes / sizeof(double) / size_max(margin_count, 1);
    return size_min(size_max(points / FLOAT_LANES, 2) * FLOAT_LANES, MAX_POINTS);
}

void likelihood_init(Likelihood *likelihood, const ChoiceModel *model, ChoiceData data) {
    learner_init(&likelihood->learner, model, data.sequence.context_count);
    likelihood->data = data;
    likelihood->answered_count = sequence_answered_count(data.sequence);
    likelihood->scored_count = sequence_scored_count(data.sequence);
    likelihood->rival_count = model->arm_count - 1;

    size_t margin_count = likelihood->scored_count * likelihood->rival_count;
    likelihood->point_limit = affordable_points(margin_count);
    likelihood->margins = memory_aligned(margin_count * likelihood->point_limit, sizeof(double));
    likelihood->stay_margins = NEW(float, margin_count);
    float *stay = likelihood->stay_margins;
    for (size_t t = 0; t < data.sequence.count; t++) {
        const ChoiceTrial *trial = &data.sequence.trials[t];
        for (size_t r = 0; trial->scored && r < likelihood->rival_count; r++) {
            int rival = (int)rival_arm(r, trial->choice);
            *stay++ = (float)((rival == trial->previous) - (trial->choice == trial->previous));
        }
    }
}

void likelihood_free(Likelihood *likelihood) {
    learner_free(&likelihood->learner);
    free(likelihood->margins);
    free(likelihood->stay_margins);
}

void likelihood_learn(Likelihood *likelihood, size_t count) {
    ChoiceLearner *learner = &likelihood->learner;
    learner->width = vectors_for(count);
    for (Parameter p = 0; p < PARAMETER_COUNT; p++) {
        for (size_t spare = count; spare < learner->width * DOUBLE_LANES; spare++) {
            learner->parameters[p].at[spare] = learner->parameters[p].at[0];
        }
    }
    if (likelihood->data.before) {
        learner_inherit(learner, likelihood->data.before);
    }
    learner_start_drift(learner, likelihood->answered_count);
    learner_run(learner, likelihood->data.sequence, likelihood->margins);
}

VECTOR_INLINE Doubles sum_below(Doubles top, const Doubles *logits, size_t rival_count) {
    if (rival_count == 1) { /* one of the two arms is the top, and needs no exponential */
        return 1 + doubles_exp(logits[0] - 2 * top);
    }
    Doubles sum = doubles_exp(-top);
    EACH_RIVAL(r, rival_count) {
        sum += doubles_exp(logits[r] - top);
    }
    return sum;
}

/* With logits z relative to the chosen arm's, a trial costs top + log(sum of exp(z - top)). The
 * sums lie from 1 to MAX_ARMS, so one logarithm serves the product of many. */
VECTOR_INLINE Doubles score(const Likelihood *likelihood, size_t v, size_t rival_count,
                            bool sticky) {
    enum { TRIALS_PER_LOG = 160 };
    const ChoiceLearner *learner = &likelihood->learner;
    Doubles beta = learner->parameters[BETA].vectors[v];
    Doubles stickiness = learner->parameters[STICKINESS].vectors[v];
    Doubles nll = {0};
    for (size_t first = 0; first < likelihood->scored_count; first += TRIALS_PER_LOG) {
        size_t end = size_min(first + TRIALS_PER_LOG, likelihood->scored_count);
        Doubles tops = {0};
        Doubles product = doubles_of(1);
        for (size_t t = first; t < end; t++) {
            Doubles logits[MAX_ARMS];
            Doubles top = {0};
            EACH_RIVAL(r, rival_count) {
                size_t i = t * rival_count + r;
                logits[r] = beta * likelihood->margins[i * learner->width + v];
                if (sticky) {
                    logits[r] += stickiness * (double)likelihood->stay_margins[i];
                }
                top = doubles_max(logits[r], top);
            }
            tops += top;
            product *= sum_below(top, logits, rival_count);
        }
        for (size_t lane = 0; lane < DOUBLE_LANES; lane++) {
            nll[lane] += tops[lane] + log(product[lane]);
        }
    }
    return nll;
}

VECTORISED static void score_all(const Likelihood *likelihood, bool sticky, Lanes *nll) {
    for (size_t v = 0; v < likelihood->learner.width; v++) {
        if (likelihood->rival_count == 1 && !sticky) {
            nll->vectors[v] = score(likelihood, v, 1, false);
        } else if (likelihood->rival_count == 1) {
            nll->vectors[v] = score(likelihood, v, 1, true);
        } else if (likelihood->rival_count == 2) {
            nll->vectors[v] = score(likelihood, v, 2, true);
        } else if (likelihood->rival_count == 3) {
            nll->vectors[v] = score(likelihood, v, 3, true);
        } else {
            nll->vectors[v] = score(likelihood, v, likelihood->rival_count, true);
        }
    }
}

void likelihood_evaluate(Likelihood *likelihood, size_t count, double *nll) {
    Lanes scores = {0};
    likelihood_learn(likelihood, count);
    score_all(likelihood, model_uses(likelihood->learner.model, STICKINESS), &scores);
    for (size_t i = 0; i < count; i++) {
        nll[i] = scores.at[i];
    }
}

double likelihood_at(Likelihood *likelihood, const Parameters *parameters) {
    double nll;
    learner_set(&likelihood->learner, parameters);
    likelihood_evaluate(likelihood, 1, &nll);
    return nll;
}
