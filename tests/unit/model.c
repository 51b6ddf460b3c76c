/* The kernels of a model against differences, against its Agent, and against each other. */
#include "base/memory.h"
#include "model/catalogue.h"
#include "model/lanes.h"
#include "model/likelihood.h"
#include "stats/random.h"
#include "unit.h"

#include <gsl/gsl_randist.h>

/* Every function and every distribution, with a derivative passing through each. */
static const char everything[] =
    "set colour = 'red', 'green', 'blue'\n"
    "parameter a ~ beta(2, 2)\n"
    "parameter b ~ gamma(2, 1)\n"
    "parameter c ~ normal(0, 1)\n"
    "state s = a * b\n"
    "state w[colour] = place(colour) * c\n"
    "x = sin(s) + cos(a * s) + tan(a) + atan(s * c) + tanh(c) + atanh(a) + abs(s - 1) ^ b\n"
    "y = sqrt(b + s^2) / log(2 + b) + log2(b) * log10(b) + logit(a) + max(s, c) + (s + 9) % b\n"
    "answer ~ normal(x, exp(a * s / 9))\n"
    "event ~ bernoulli(logistic(y) * a)\n"
    "seen ~ categorical(exp(w[colour]) + b)\n"
    "s = 0.5 * s + min(x, y, answer) / 4\n"
    "w[seen] -= a * (w[seen] - mean(w[colour]) - event)\n";

typedef struct {
    ModelText text;
    Model *model;
    Parameters point;
    gsl_rng *rng;
} Case;

static const unsigned INFORMATION = KERNEL_INFORMATION | KERNEL_ROUGH;

static void case_init(Case *test, const char *name, const char *with, const char *arms) {
    *test = (Case){.rng = random_new(1, 0)};
    ModelRecipe recipe = {name};
    TaskDesign design = {"choice", "reward"};
    Error err;
    names_split(&design.arms, arms, ',');
    if (with) {
        names_split(&recipe.with, with, ',');
    }
    assert_true(name ? model_text_load(&test->text, &recipe, &err)
                     : model_text_add(&test->text, "everything", everything, TEXT_AFTER, &err));
    Model *model = test->model = model_new(&test->text, &design, NULL, &err);
    assert_non_null(model);
    const unsigned kinds[] = {KERNEL_VALUE, KERNEL_GRADIENT, INFORMATION};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        assert_true(model_compile(model, kinds[i], &err));
    }
    for (size_t p = 0; p < model->parameter_count; p++) {
        const Interval range = model->parameters[p].range;
        const double share = gsl_ran_flat(test->rng, 0.2, 0.8);
        test->point.of[p] = model->parameters[p].kind == KIND_SHARE
                                ? range.from + share * (range.to - range.from)
                                : 2 * share;
    }
    names_free(&recipe.with);
    names_free(&design.arms);
}

static void case_free(Case *test) {
    model_free(test->model);
    model_text_free(&test->text);
    gsl_rng_free(test->rng);
}

/* Three contexts, with resets, misses and forced trials. Gives the agent's log likelihood too. */
static Trials simulate(const Case *test, size_t count, double *log_likelihood) {
    const Model *model = test->model;
    Trials trials = {.field_count = model->field_count, .context_count = 3};
    OWNED_BY(agent_free) Agent agent;
    agent_init(&agent, model, &test->point);
    *log_likelihood = 0;
    for (size_t t = 0; t < count; t++) {
        const Trial trial = {t, (uint32_t)gsl_rng_uniform_int(test->rng, 3), 1 + (uint32_t)t / 200,
                             t % 11 == 0 ? TRIAL_MISSED : t % 7 == 0};
        double *fields = trials_fields(&trials, trials_add(&trials, trial));
        for (size_t f = 0; f < model->field_count; f++) {
            const bool is_outcome = f == model->reward || f >= model->unchosen;
            fields[f] = is_outcome ? gsl_rng_uniform(test->rng) - 0.3 : (double)(t % 3 == 0);
            fields[f] = is_outcome && gsl_rng_uniform(test->rng) < 0.2 ? NAN : fields[f];
        }
        for (size_t i = 0; i < model->score_count; i++) {
            agent_draw(&agent, &trial, fields, i, test->rng);
        }
        agent_learn(&agent, &trial, fields);
        for (size_t i = 0; trial.kind == TRIAL_SCORED && i < model->score_count; i++) {
            *log_likelihood += log(agent.outputs[model->scores[i].likelihood]);
        }
    }
    return trials;
}

static void spread(const Case *test, Lanes *lanes) {
    for (size_t p = 0; p < test->model->parameter_count; p++) {
        lanes[p] = lanes_of(test->point.of[p]);
    }
}

static void check_gradient(const Case *test) {
    const double step = 1e-6;
    double expected;
    OWNED_BY(trials_free) Trials trials = simulate(test, 500, &expected);
    OWNED_BY(sequence_free)
    Sequence sequence = sequence_of(test->model, &trials, (Window){0, 500}, NULL);
    Lanes lanes[MAX_PARAMETERS];
    Lanes exact[MAX_RESULTS];
    Lanes rough[MAX_RESULTS];
    spread(test, lanes);
    sequence_evaluate(&sequence, KERNEL_GRADIENT, lanes, 1, exact);
    sequence_evaluate(&sequence, INFORMATION, lanes, LANES, rough);
    assert_near(exact[0].at[0], expected, 1e-9);
    assert_near(rough[0].at[LANES - 1], expected, 5e-3);
    for (size_t p = 0; p < test->model->parameter_count; p++) {
        Parameters below = test->point;
        Parameters above = test->point;
        below.of[p] -= step;
        above.of[p] += step;
        const double slope = (sequence_log_likelihood(&sequence, &above) -
                              sequence_log_likelihood(&sequence, &below)) /
                             (2 * step);
        assert_near(exact[1 + p].at[0], slope, 1e-5 * (1 + fabs(slope)));
        assert_near(rough[1 + p].at[LANES - 1], slope, 1e-2 * (1 + fabs(slope)));
    }
}

static void gradients_match_differences(void **state) {
    (void)state;
    OWNED_BY(names_free) Names names = {0};
    names_split(&names, shipped_model_names(), ',');
    setenv("PECK_CC", "", 1);
    for (size_t i = 0; i <= 2 * names.count; i++) { /* two arms are compiled, and five are not */
        Case test;
        const char *name = i / 2 < names.count ? names.items[i / 2] : NULL;
        case_init(&test, name, NULL, i % 2 ? "a,b,c,d,e" : "a,b");
        check_gradient(&test);
        case_free(&test);
    }
}

/* Its choices by the data nest and depend on each other, which tries the order of the branches. */
static void a_compiled_model_has_every_function(void **state) {
    (void)state;
    setenv("XDG_CACHE_HOME", "/dev/null", 1);
    setenv("PECK_CC", "cc", 1);
    Case test;
    case_init(&test, NULL, NULL, "a,b");
    check_gradient(&test);
    case_free(&test);
}

/* Where the model is true, Fisher's information is the covariance of the gradient. */
static void check_information(const Case *test) {
    enum { RUNS = 3000, COUNT = 30 };
    const size_t count = test->model->parameter_count;
    double products[MAX_RESULTS] = {0};
    double information[MAX_RESULTS] = {0};
    Lanes lanes[MAX_PARAMETERS];
    Lanes results[MAX_RESULTS];
    spread(test, lanes);
    for (size_t run = 0; run < RUNS; run++) {
        OWNED_BY(trials_free) Trials trials = simulate(test, COUNT, &(double){0});
        OWNED_BY(sequence_free)
        Sequence sequence = sequence_of(test->model, &trials, (Window){0, COUNT}, NULL);
        sequence_evaluate(&sequence, INFORMATION, lanes, 1, results);
        for (size_t i = 0; i < count; i++) {
            for (size_t j = 0; j <= i; j++) {
                const size_t k = information_index(test->model, i, j);
                products[k] += results[1 + i].at[0] * results[1 + j].at[0];
                information[k] += results[k].at[0];
            }
        }
    }
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j <= i; j++) {
            const size_t k = information_index(test->model, i, j);
            const double size = sqrt(information[information_index(test->model, i, i)] *
                                     information[information_index(test->model, j, j)]);
            assert_near(products[k] / size, information[k] / size, 0.12);
        }
    }
}

static void information_is_the_variance_of_the_gradient(void **state) {
    (void)state;
    const char *const cases[][3] = {{"two-rate", NULL, "a,b"},
                                    {"two-rate", NULL, "a,b,c"},
                                    {"one-rate", "lapse", "a,b"},
                                    {"win-stay", NULL, "a,b,c"},
                                    {"prediction", NULL, "a,b"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Case test;
        case_init(&test, cases[i][0], cases[i][1], cases[i][2]);
        check_information(&test);
        case_free(&test);
    }
}

static void check_pack(const Case *test, unsigned kind, double tolerance) {
    enum { COUNT = 11 };
    Sequence sequences[COUNT];
    const Sequence *pointers[COUNT];
    Lanes lanes[MAX_PARAMETERS] = {0};
    Lanes packed[MAX_RESULTS];
    Lanes alone[MAX_RESULTS];
    spread(test, lanes);
    for (size_t s = 0; s < COUNT; s++) {
        OWNED_BY(trials_free) Trials trials = simulate(test, s * 37 % 300, &(double){0});
        sequences[s] = sequence_of(test->model, &trials, (Window){0, trials.count}, NULL);
        pointers[s] = &sequences[s];
        lanes[0].at[s] *= 1 - (double)s / 20;
    }
    Error err;
    assert_true(model_compile(test->model, kind | KERNEL_PACKED, &err));
    OWNED_BY(pack_free) Pack pack = pack_of(pointers, COUNT);
    pack_evaluate(&pack, kind | KERNEL_PACKED, lanes, packed);
    for (size_t s = 0; s < COUNT; s++) {
        sequence_evaluate(&sequences[s], kind, lanes, COUNT, alone);
        for (size_t i = 0; i <= test->model->parameter_count; i++) {
            assert_near(packed[i].at[s], alone[i].at[s], tolerance);
        }
        sequence_free(&sequences[s]);
    }
}

static void a_pack_gives_each_subject_its_own_results(void **state) {
    (void)state;
    setenv("XDG_CACHE_HOME", "/dev/null", 1); /* nothing is kept */
    for (int compiles = 0; compiles < 2; compiles++) {
        Case test;
        setenv("PECK_CC", compiles ? "cc" : "", 1);
        case_init(&test, "two-rate", "stickiness", "a,b");
        check_pack(&test, KERNEL_GRADIENT, 1e-10);
        check_pack(&test, INFORMATION, 1e-2);
        case_free(&test);
    }
}

/* From the states that an agent has reached, through unscored trials, and then scored ones. */
static void check_many(const Case *test) {
    Error err;
    assert_true(model_compile(test->model, KERNEL_MANY_VALUES | KERNEL_ROUGH, &err) &&
                model_compile(test->model, KERNEL_STEP, &err));
    double expected;
    OWNED_BY(trials_free) Trials trials = simulate(test, 500, &expected);
    OWNED_BY(agent_free) Agent agent;
    agent_init(&agent, test->model, &test->point);
    agent_replay(&agent, &trials, (Window){0, 50});
    OWNED_BY(sequence_free)
    Sequence early = sequence_of(test->model, &trials, (Window){0, 90}, NULL);
    OWNED_BY(sequence_free)
    Sequence late = sequence_after(test->model, &trials, 50, (Window){90, 500}, &agent);
    assert_near(sequence_log_likelihood(&early, &test->point) +
                    sequence_log_likelihood(&late, &test->point),
                expected, 1e-9);

    Lanes parameters[MAX_PARAMETERS][VALUE_SETS];
    Parameters points[VALUE_SETS * LANES];
    for (size_t i = 0; i < COUNT_OF(points); i++) {
        for (size_t p = 0; p < test->model->parameter_count; p++) {
            points[i].of[p] = test->point.of[p] * gsl_ran_flat(test->rng, 0.8, 1);
            parameters[p][i / LANES].at[i % LANES] = points[i].of[p];
        }
    }
    Lanes results[VALUE_SETS];
    sequence_evaluate_many(&late, parameters, results);
    for (size_t i = 0; i < COUNT_OF(points); i++) {
        assert_near(results[i / LANES].at[i % LANES], sequence_log_likelihood(&late, &points[i]),
                    2e-3);
    }
}

static void many_points_at_once_match_each_alone(void **state) {
    (void)state;
    /* The first three are compiled, with four, two and one point in a pass. */
    const char *const cases[][3] = {{"two-rate", NULL, "a,b"},
                                    {"two-rate", NULL, "a,b,c"},
                                    {"hetlearn", "forgetting", "a,b"},
                                    {"one-rate", "side,trace", "a,b"}};
    setenv("PECK_CC", "", 1);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Case test;
        case_init(&test, cases[i][0], cases[i][1], cases[i][2]);
        check_many(&test);
        case_free(&test);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gradients_match_differences),
        cmocka_unit_test(a_compiled_model_has_every_function),
        cmocka_unit_test(information_is_the_variance_of_the_gradient),
        cmocka_unit_test(a_pack_gives_each_subject_its_own_results),
        cmocka_unit_test(many_points_at_once_match_each_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
