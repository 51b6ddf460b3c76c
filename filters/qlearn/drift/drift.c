#include "qlearn/drift/drift.h"

#include "base/memory.h"
#include "model/payouts.h"
#include "qlearn/drift/scoring.h"
#include "stats/moments.h"

#include <gsl/gsl_cdf.h>

enum { BIAS_TREND }; /* the model's first parameter */

static bool fits_parameter(const Model *model, const char *name) {
    for (size_t p = 0; p < model->parameter_count; p++) {
        if (strcmp(model->parameters[p].name, name) == 0) {
            return model->parameters[p].fitted;
        }
    }
    return false;
}

bool drift_applies(const Model *model) {
    return fits_parameter(model, "alpha_pos") && fits_parameter(model, "alpha_neg") &&
           model->arms != NO_INDEX && model->reward != NO_INDEX && model->score_count == 1 &&
           model->scores[0].field == model->choice;
}

bool drift_test_init(DriftTest *test, const Model *fitted, const ModelSettings *settings,
                     Error *err) {
    const char *q0 = settings->recipe.q0;
    const ModelRecipe recipe = {"internal/drift", .q0 = q0 && strcmp(q0, "fit") != 0 ? q0 : NULL};
    test->fitted = fitted;
    test->design = (TaskDesign){"choice", "reward", .unchosen = settings->design.unchosen};
    for (size_t arm = 0; arm < fitted->sets[fitted->arms].count; arm++) {
        names_add(&test->design.arms, intern_format("%zu", arm));
    }
    if (!model_text_load(&test->text, &recipe, err)) {
        return false;
    }
    test->model = model_new(&test->text, &test->design, NULL, err);
    if (!test->model) {
        return false;
    }
    while (strcmp(test->model->fields[test->time].name, "time") != 0) {
        test->time++;
    }
    return model_scale(test->model, (Interval){0, fitted->reward_scale}, err) &&
           model_compile(test->model, SCORING_KERNEL, err) &&
           model_compile(test->model, KERNEL_STEP, err);
}

void drift_test_free(DriftTest *test) {
    model_free(test->model);
    model_text_free(&test->text);
    names_free(&test->design.arms);
}

/* The answered trials, with the fields of the test's model. */
static Trials recast(const DriftTest *test, const Trials *source) {
    const Model *from = test->fitted;
    const Model *to = test->model;
    const Set *arms = &from->sets[from->arms];
    Trials trials = {.field_count = to->field_count, .context_count = source->context_count};
    for (size_t t = 0; t < source->count; t++) {
        if (trial_is_answered(&source->items[t])) {
            const double *known = trials_fields(source, t);
            size_t added = trials_add(&trials, source->items[t]);
            double *fields = trials_fields(&trials, added);
            fields[to->choice] = (double)set_find(arms, known[from->choice]);
            fields[to->reward] = known[from->reward];
            if (from->unchosen != NO_INDEX && to->unchosen != NO_INDEX) {
                memcpy(fields + to->unchosen, known + from->unchosen, arms->count * sizeof *fields);
            }
        }
    }
    for (size_t t = 0; t < trials.count; t++) {
        trials_fields(&trials, t)[test->time] = ((double)t + 0.5) / (double)trials.count;
    }
    return trials;
}

static Sequence whole_sequence(const Model *model, const Trials *trials) {
    return sequence_of(model, trials, (Window){0, trials->count}, NULL);
}

typedef struct {
    Parameters steady;
    Parameters drifting;
    double root; /* of the statistic, with the sign of the trend */
} Comparison;

/* Fits each sequence from `start`, without a trend and then with one, and releases it. */
static void compare(Sequence *sequences, size_t count, const Parameters *start,
                    Comparison *comparisons) {
    const Sequence *lanes[LANES];
    Parameters points[LANES];
    double steady[LANES];
    double drifting[LANES];
    for (size_t i = 0; i < count; i++) {
        lanes[i] = &sequences[i];
        points[i] = *start;
    }
    OWNED_BY(pack_free) Pack pack = pack_of(lanes, count);
    climb_to_peaks(&pack, BIAS_TREND + 1, points, steady);
    for (size_t i = 0; i < count; i++) {
        comparisons[i].steady = points[i];
        sequence_free(&sequences[i]);
    }
    climb_to_peaks(&pack, BIAS_TREND, points, drifting);
    for (size_t i = 0; i < count; i++) {
        comparisons[i].drifting = points[i];
        comparisons[i].root =
            copysign(sqrt(2 * (drifting[i] - steady[i])), points[i].of[BIAS_TREND]);
    }
}

static Comparison compare_real(const Model *model, const Trials *trials) {
    Parameters start = {0};
    for (size_t p = 0; p < model->parameter_count; p++) {
        start.of[p] = model->parameters[p].prior.a;
    }
    Sequence sequence = whole_sequence(model, trials);
    Comparison comparison;
    compare(&sequence, 1, &start, &comparison);
    return comparison;
}

static double bias_on(const Model *model, const Parameters *parameters, const Trials *trials,
                      size_t t) {
    OWNED_BY(agent_free) Agent agent;
    agent_init(&agent, model, parameters);
    agent_predict(&agent, &trials->items[t], trials_fields(trials, t));
    size_t positive = 0;
    size_t negative = 0;
    names_find(&model->output_names, "alpha_pos", &positive);
    names_find(&model->output_names, "alpha_neg", &negative);
    return agent.outputs[positive] - agent.outputs[negative];
}

/* The agent plays the task in the subject's place. Forced choices stay as they were. */
static void play(Agent *agent, const Payouts *payouts, Trials *replica, gsl_rng *rng) {
    agent_inherit(agent, NULL);
    for (size_t t = 0; t < replica->count; t++) {
        const Trial *trial = &replica->items[t];
        double *fields = trials_fields(replica, t);
        if (trial->kind == TRIAL_SCORED) {
            agent_draw(agent, trial, fields, 0, rng);
            payouts_settle(payouts, t, fields, rng);
        }
        agent_learn(agent, trial, fields);
    }
}

/* The root, measured against the replicas' mean and SD, is Student's t; this is its normal score.
 */
static double normal_score(double root, const Moments *replicas) {
    double count = (double)replicas->count;
    double t = (root - moments_mean(replicas)) / sqrt(moments_variance(replicas) * (1 + 1 / count));
    if (!isfinite(t)) {
        return NAN;
    }
    return copysign(gsl_cdf_ugaussian_Qinv(gsl_cdf_tdist_Q(fabs(t), count - 1)), t);
}

BiasDrift drift_test_run(const DriftTest *test, const Trials *trials, size_t most_resamples,
                         gsl_rng *rng) {
    const Model *model = test->model;
    OWNED_BY(trials_free) Trials real = recast(test, trials);
    Comparison found = compare_real(model, &real);

    /* Once enough replicas have matched the statistic, more would only refine a p that is plainly
     * large (Besag and Clifford). z still needs a fair number. */
    enum { ENOUGH_MATCHED = 10, ENOUGH_REPLICAS = 2 * LANES };
    OWNED_BY(payouts_free) Payouts payouts = payouts_of(model, &real);
    OWNED_BY(trials_free) Trials replica = trials_copy(&real);
    OWNED_BY(agent_free) Agent agent;
    agent_init(&agent, model, &found.steady);
    Moments roots = {0};
    size_t matched = 0;
    while (roots.count < most_resamples &&
           (matched < ENOUGH_MATCHED || roots.count < ENOUGH_REPLICAS)) {
        size_t count = size_min(LANES, most_resamples - roots.count);
        Sequence sequences[LANES];
        Comparison comparisons[LANES];
        for (size_t i = 0; i < count; i++) {
            play(&agent, &payouts, &replica, rng);
            sequences[i] = whole_sequence(model, &replica);
        }
        compare(sequences, count, &found.steady, comparisons);
        for (size_t i = 0; i < count; i++) {
            moments_add(&roots, comparisons[i].root);
            matched += !(fabs(comparisons[i].root) < fabs(found.root));
        }
    }
    return (BiasDrift){
        .bias_first = bias_on(model, &found.drifting, &real, 0),
        .bias_last = bias_on(model, &found.drifting, &real, real.count - 1),
        .statistic = found.root * found.root,
        .z = normal_score(found.root, &roots),
        .p = isnan(found.root) ? NAN : (double)(matched + 1) / (double)(roots.count + 1),
        .resamples = roots.count,
    };
}
