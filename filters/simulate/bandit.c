#include "simulate/bandit.h"

#include "base/memory.h"

#include <gsl/gsl_randist.h>
#include <math.h>

static const double interval_seconds = 5;
static const double stimulus_seconds = 2;
static const double reward_seconds = 3;
static const double fastest_peck_seconds = 0.3;

static size_t parameter_named(const Model *model, const char *name) {
    for (size_t q = 0; q < model->quantity_count; q++) {
        if (strcmp(model->quantities[q].name, name) == 0) {
            return model->quantities[q].parameter;
        }
    }
    return NO_INDEX;
}

static size_t output_named(const Model *model, const char *name) {
    size_t output;
    return names_find(&model->output_names, name, &output) ? output : NO_INDEX;
}

static double item_or_nan(const double *items, size_t index) {
    return index == NO_INDEX ? NAN : items[index];
}

void bird_init(Bird *bird, const Model *model) {
    const Cell *arms = model->sets[model->arms].members;
    *bird = (Bird){
        .fields = NEW(double, model->field_count),
        .arms = {field_of_cell(arms[ARM_PLUS]), field_of_cell(arms[ARM_MINUS])},
        .alpha_pos = parameter_named(model, "alpha_pos"),
        .alpha_neg = parameter_named(model, "alpha_neg"),
        .beta = parameter_named(model, "beta"),
        .q = {output_named(model, "q_S+"), output_named(model, "q_S-")},
        .rpe = output_named(model, "rpe"),
    };
    agent_init(&bird->agent, model, &(Parameters){0});
}

void bird_free(Bird *bird) {
    agent_free(&bird->agent);
    free(bird->fields);
}

BanditLearner bird_describe(const Bird *bird, const Parameters *parameters) {
    return (BanditLearner){item_or_nan(parameters->of, bird->alpha_pos),
                           item_or_nan(parameters->of, bird->alpha_neg),
                           item_or_nan(parameters->of, bird->beta)};
}

BanditTrial bandit_play(const BanditTask *task, Bird *bird, double time, gsl_rng *rng) {
    const Trial lifelong = {.episode = 1, .kind = TRIAL_SCORED};
    Agent *agent = &bird->agent;
    const Model *model = agent->model;
    for (size_t f = 0; f < model->field_count; f++) {
        bird->fields[f] = NAN;
    }
    agent_predict(agent, &lifelong, bird->fields);
    BanditTrial trial = {
        .learner = bird_describe(bird, &agent->parameters),
        .q = {item_or_nan(agent->outputs, bird->q[ARM_PLUS]),
              item_or_nan(agent->outputs, bird->q[ARM_MINUS])},
        .plus_on_left = gsl_ran_bernoulli(rng, 0.5),
        .choice = NAN,
        .reward = NAN,
        .rpe = NAN,
        .iti_time = time,
        .stimulus_time = time + interval_seconds,
        .outcome_time = NAN,
        .end_time = time + interval_seconds + stimulus_seconds,
    };
    if (gsl_ran_bernoulli(rng, task->missed)) {
        return trial;
    }
    double p_plus = agent->outputs[model->scores[0].first_output + ARM_PLUS];
    int arm = gsl_ran_bernoulli(rng, p_plus) ? ARM_PLUS : ARM_MINUS;
    trial.choice = arm;
    trial.reward = gsl_ran_bernoulli(rng, task->pay[arm]);
    bird->fields[model->choice] = bird->arms[arm];
    bird->fields[model->reward] = trial.reward;
    agent_learn(agent, &lifelong, bird->fields);
    trial.rpe = item_or_nan(agent->outputs, bird->rpe);

    double peck = trial.stimulus_time + gsl_ran_flat(rng, fastest_peck_seconds, stimulus_seconds);
    trial.outcome_time = peck;
    trial.end_time = peck + reward_seconds;
    return trial;
}
