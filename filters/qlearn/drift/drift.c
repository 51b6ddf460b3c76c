#include "qlearn/drift/drift.h"

#include "base/memory.h"
#include "model/payouts.h"
#include "qlearn/drift/scoring.h"
#include "stats/moments.h"
#include "stats/random.h"

#include <gsl/gsl_cdf.h>

enum { BIAS_TREND }; /* the model's first parameter */

/* Once enough replicas have matched the statistic, more would only refine a p that is plainly large
 * (Besag and Clifford). z still needs a fair number. */
enum { ENOUGH_MATCHED = 10, ENOUGH_REPLICAS = 4 * LANES };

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
    const ModelRecipe recipe = {DRIFT_MODEL, .q0 = q0 && strcmp(q0, "fit") != 0 ? q0 : NULL};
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
} TrendFits;

/* Fits each lane from its point, without a trend and then with one. */
static void compare(const Pack *pack, Parameters *points, TrendFits *fits) {
    double steady[LANES];
    double drifting[LANES];
    climb_to_peaks(pack, BIAS_TREND + 1, points, steady);
    for (size_t i = 0; i < pack->count; i++) {
        fits[i].steady = points[i];
    }
    climb_to_peaks(pack, BIAS_TREND, points, drifting);
    for (size_t i = 0; i < pack->count; i++) {
        fits[i].drifting = points[i];
        fits[i].root = copysign(sqrt(2 * (drifting[i] - steady[i])), points[i].of[BIAS_TREND]);
    }
}

/* A habit that starts near zero has next to no gradient, and the fit would explain it away by other
 * means. So each lane starts with another combination of these. */
static Parameters start_of_lane(const Model *model, size_t lane) {
    static const struct {
        const char *name;
        double value;
    } others[] = {
        {"decay_logit", -1.5}, {"lapse_logit", -2.5}, {"trace_level", 1.5}, {"rate_level", -3}};
    Parameters start = {0};
    for (size_t p = 0; p < model->parameter_count; p++) {
        start.of[p] = model->parameters[p].prior.a;
        for (size_t i = 0; i < COUNT_OF(others); i++) {
            if (lane >> i & 1 && strcmp(model->parameters[p].name, others[i].name) == 0) {
                start.of[p] = others[i].value;
            }
        }
    }
    return start;
}

static TrendFits compare_real(const Model *model, const Trials *trials) {
    Sequence sequence = whole_sequence(model, trials);
    const Sequence *lanes[LANES];
    Parameters points[LANES];
    double heights[LANES];
    for (size_t lane = 0; lane < LANES; lane++) {
        lanes[lane] = &sequence;
        points[lane] = start_of_lane(model, lane);
    }
    OWNED_BY(pack_free) Pack pack = pack_of(lanes, LANES);
    sequence_free(&sequence);
    climb_to_peaks(&pack, BIAS_TREND + 1, points, heights);
    size_t best = 0;
    for (size_t lane = 1; lane < LANES; lane++) {
        best = heights[lane] > heights[best] ? lane : best;
    }
    pack.count = 1;
    TrendFits fits = {0};
    compare(&pack, &points[best], &fits);
    return fits;
}

static double bias_on(const Model *model, const Parameters *parameters, const Trials *trials,
                      size_t t) {
    OWNED_BY(agent_free) Agent agent;
    agent_init(&agent, model, parameters);
    agent_predict(&agent, &trials->items[t], trials_fields(trials, t));
    size_t bias = 0;
    names_find(&model->output_names, "bias", &bias);
    return agent.outputs[bias];
}

typedef struct {
    const Model *model;
    Payouts payouts;
    Trials replica;
    gsl_rng *rng;
    uint64_t seed;

    Moments roots;  /* of the replicas */
    size_t matched; /* those that are as far from zero as the subject's */
} Bootstrap;

static void bootstrap_free(Bootstrap *bootstrap) {
    payouts_free(&bootstrap->payouts);
    trials_free(&bootstrap->replica);
}

/* A learner plays the task in the subject's place, with the random numbers of that branch. Forced
 * choices stay as they were. */
static Sequence play(Bootstrap *bootstrap, const Parameters *parameters, size_t branch) {
    Trials *replica = &bootstrap->replica;
    OWNED_BY(agent_free) Agent agent;
    agent_init(&agent, bootstrap->model, parameters);
    random_restart(bootstrap->rng, bootstrap->seed, branch);
    for (size_t t = 0; t < replica->count; t++) {
        const Trial *trial = &replica->items[t];
        double *fields = trials_fields(replica, t);
        if (trial->kind == TRIAL_SCORED) {
            agent_draw(&agent, trial, fields, 0, bootstrap->rng);
            payouts_settle(&bootstrap->payouts, t, fields, bootstrap->rng);
        }
        agent_learn(&agent, trial, fields);
    }
    return whole_sequence(bootstrap->model, replica);
}

static void add_replicas(Bootstrap *bootstrap, const TrendFits *real, size_t count) {
    Parameters points[LANES];
    Sequence sequences[LANES];
    const Sequence *lanes[LANES] = {0};
    TrendFits replicas[LANES] = {0};
    for (size_t i = 0; i < count; i++) {
        points[i] = real->steady;
        sequences[i] = play(bootstrap, &points[i], bootstrap->roots.count + i);
        lanes[i] = &sequences[i];
    }
    OWNED_BY(pack_free) Pack pack = pack_of(lanes, count);
    compare(&pack, points, replicas);
    for (size_t i = 0; i < count; i++) {
        sequence_free(&sequences[i]);
        moments_add(&bootstrap->roots, replicas[i].root);
        bootstrap->matched += !(fabs(replicas[i].root) < fabs(real->root));
    }
}

/* The root, measured against the replicas' centre and SD, is about Student's t. */
static double normal_score(double root, const Moments *roots) {
    double count = (double)roots->count;
    double t = (root - moments_mean(roots)) / sqrt(moments_variance(roots) * (1 + 1 / count));
    if (!isfinite(t)) {
        return NAN;
    }
    return copysign(gsl_cdf_ugaussian_Qinv(gsl_cdf_tdist_Q(fabs(t), count - 1)), t);
}

BiasDrift drift_test_run(const DriftTest *test, const Trials *trials, size_t most_resamples,
                         gsl_rng *rng) {
    const Model *model = test->model;
    OWNED_BY(trials_free) Trials real = recast(test, trials);
    TrendFits found = compare_real(model, &real);
    OWNED_BY(bootstrap_free)
    Bootstrap bootstrap = {model, payouts_of(model, &real), trials_copy(&real), rng,
                           gsl_rng_get(rng)};
    const size_t *count = &bootstrap.roots.count;
    while (*count < most_resamples &&
           (bootstrap.matched < ENOUGH_MATCHED || *count < ENOUGH_REPLICAS)) {
        add_replicas(&bootstrap, &found, size_min(LANES, most_resamples - *count));
    }
    return (BiasDrift){
        .bias_first = bias_on(model, &found.drifting, &real, 0),
        .bias_last = bias_on(model, &found.drifting, &real, real.count - 1),
        .statistic = found.root * found.root,
        .z = normal_score(found.root, &bootstrap.roots),
        .p = isnan(found.root) ? NAN : (double)(bootstrap.matched + 1) / (double)(*count + 1),
        .resamples = *count,
    };
}
