/* The numerical parts of the choice models. */
#include "unit.h"

#include "learn/choice/axis.h"
#include "learn/choice/lanes.h"
#include "learn/choice/learner.h"
#include "learn/choice/newton.h"
#include "learn/choice/replica.h"
#include "stats/random.h"

static void rough_powers_of_two(void **state) {
    (void)state;
    for (int step = -12600; step <= 12700; step++) {
        float x = (float)step / 100;
        assert_near(floats_exp2((Floats){0} + x)[3] / exp2((double)x), 1, 4e-6);
    }
}

static void expand_rosenbrock(void *context, Expansion *at) {
    (void)context;
    double x = at->position.at[0];
    double y = at->position.at[1];
    at->value = (1 - x) * (1 - x) + 100 * (y - x * x) * (y - x * x);
    at->gradient[0] = -2 * (1 - x) - 400 * x * (y - x * x);
    at->gradient[1] = 200 * (y - x * x);
    at->hessian = (Square){{{2 - 400 * y + 1200 * x * x, -400 * x}, {-400 * x, 200}}};
}

static void newton_follows_a_curved_valley_to_a_wall(void **state) {
    (void)state;
    for (int i = 0; i < 50; i++) {
        double wall = i % 2 ? 0.5 : 3;
        Descent descent = {.count = 2,
                           .box = {{-3, wall}, {-3, 3}},
                           .expand = expand_rosenbrock,
                           .tolerance = 1e-12};
        Expansion found = newton_minimise(&descent, (Position){{-3 + i * 0.07, 3 * cos(i)}});
        double x = fmin(wall, 1);
        assert_near(found.position.at[0], x, 1e-5);
        assert_near(found.position.at[1], x * x, 1e-5);
    }
}

static void axes_reach_only_the_bounds_that_priors_allow(void **state) {
    (void)state;
    ChoiceModel model = choice_model(RULE_TWO_RATE, 2, (Interval){-2, 8});
    for (Parameter p = 0; p < RATE_TREND; p++) {
        SearchAxis guarded = axis_for_search(&model, p);
        Penalty penalty = penalty_of(model.priors[p], model.ranges[p]);
        assert_true(isfinite(penalty_at(&penalty, axis_value(&guarded, -INFINITY))));
        assert_true(isfinite(penalty_at(&penalty, axis_value(&guarded, INFINITY))));

        model.priors[p].family = PRIOR_FLAT;
        SearchAxis open = axis_for_search(&model, p);
        assert_true(axis_value(&open, open.box.from) == model.ranges[p].from);
        assert_true(axis_value(&open, open.box.to) == model.ranges[p].to);
        assert_near(axis_value(&open, axis_position(&open, 0.3)), 0.3, 1e-12);
    }
}

enum { TRIAL_COUNT = 1000 };

/* Arm 0 pays in the first half and arm 1 in the second. Every tenth trial is missed. */
static ChoiceSequence reversal(void) {
    ChoiceSequence sequence = {NEW(ChoiceTrial, TRIAL_COUNT), TRIAL_COUNT, 1};
    for (size_t t = 0; t < TRIAL_COUNT; t++) {
        bool missed = t % 10 == 9;
        size_t arm = t % 2;
        sequence.trials[t] = (ChoiceTrial){.reward = missed ? NAN : (double)(arm == t / 500),
                                           .episode = 1,
                                           .choice = (int16_t)(missed ? NO_ARM : (int)arm),
                                           .scored = !missed};
    }
    sequence_link(sequence);
    return sequence;
}

static void trends_span_the_sequence(void **state) {
    (void)state;
    ChoiceModel model = choice_model(RULE_TWO_RATE, 2, (Interval){0, 1});
    model.fixed = (Parameters){{[ALPHA_POS] = 0.5,
                                [ALPHA_NEG] = 0.5,
                                [RATE_TREND] = 1,
                                [BIAS_TREND] = 4,
                                [BETA_TREND] = 1,
                                [BETA_BEND] = -1}};
    OWNED_BY(sequence_free) ChoiceSequence sequence = reversal();
    OWNED_BY(learner_free) ChoiceLearner learner;
    learner_init(&learner, &model, 1);
    learner_start_drift(&learner, sequence_answered_count(sequence));
    for (size_t half = 0; half <= 2; half++) {
        double time = (double)half / 2 - 0.5;
        assert_near(learner.parameters[ALPHA_POS].at[0], 1 / (1 + exp(-3 * time)), 1e-9);
        assert_near(learner.parameters[ALPHA_NEG].at[0], 1 / (1 + exp(time)), 1e-9);
        assert_near(log(learner.gain.at[0]), time - time * time, 0.03);
        learner_run(&learner, sequence_part(sequence, half % 2 * 500, half % 2 * 500 + 500), NULL);
    }
}

static void replicas_meet_the_same_reversal_and_misses(void **state) {
    (void)state;
    ChoiceModel model = choice_model(RULE_TWO_RATE, 2, (Interval){0, 1});
    Parameters parameters = {{[ALPHA_POS] = 0.5, [ALPHA_NEG] = 0.5, [BETA] = 2}};
    OWNED_BY(sequence_free) ChoiceSequence real = reversal();
    OWNED_BY(replicator_free) Replicator replicator = replicator_of(real, 2);
    gsl_rng *rng = random_new(1, 0);
    ChoiceSequence replica = replicator_play(&replicator, &model, &parameters, rng);
    gsl_rng_free(rng);
    double paid = 0;
    for (size_t t = 0; t < TRIAL_COUNT; t++) {
        const ChoiceTrial *trial = &replica.trials[t];
        assert_int_equal(trial->choice == NO_ARM, real.trials[t].choice == NO_ARM);
        if (trial->scored && (t < 470 || t > 530)) {
            assert_near(trial->reward, (size_t)trial->choice == t / 500, 0);
        }
        paid += trial->scored ? trial->reward : 0;
    }
    assert_near(paid / 900, 1 / (1 + exp(-2)), 0.05);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rough_powers_of_two),
        cmocka_unit_test(newton_follows_a_curved_valley_to_a_wall),
        cmocka_unit_test(axes_reach_only_the_bounds_that_priors_allow),
        cmocka_unit_test(trends_span_the_sequence),
        cmocka_unit_test(replicas_meet_the_same_reversal_and_misses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
