#include "model/agent.h"

#include "base/memory.h"
#include "model/code/code.h"

#include <gsl/gsl_randist.h>

void agent_init(Agent *agent, const Model *model, const Parameters *parameters) {
    const Code *code = model->code;
    const bool interprets = !code->routines[STEP_ROUTINE].kernel;
    *agent = (Agent){
        .model = model,
        .parameters = *parameters,
        .outputs = NEW(double, model->output_count + model->state_count),
        .first_state = NEW(double, model->state_count),
        .slots = NEW_ALIGNED(Lanes, size_max(code->start.count, interprets ? code->step.count : 0)),
    };
}

void agent_free(Agent *agent) {
    free(agent->outputs);
    free(agent->episodes);
    free(agent->states);
    free(agent->first_state);
    free(agent->slots);
}

static void reserve_contexts(Agent *agent, size_t count) {
    if (count > agent->context_count) {
        count = size_max(count, 2 * agent->context_count);
        RESIZE(agent->episodes, count);
        RESIZE(agent->states, count * agent->model->state_count);
        while (agent->context_count < count) {
            agent->episodes[agent->context_count++] = 0;
        }
    }
}

void agent_inherit(Agent *agent, const Agent *source) {
    const size_t count = source ? source->context_count : 0;
    reserve_contexts(agent, count);
    for (size_t context = 0; context < agent->context_count; context++) {
        agent->episodes[context] = context < count ? source->episodes[context] : 0;
    }
    if (count > 0) {
        memcpy(agent->states, source->states, count * agent->model->state_count * sizeof(double));
    }
}

const double *agent_state(const Agent *agent, const Trial *trial) {
    const bool has_learned =
        trial->context < agent->context_count && agent->episodes[trial->context] == trial->episode;
    return has_learned ? agent->states + trial->context * agent->model->state_count : NULL;
}

static void interpret(Agent *agent, const Listing *listing, const KernelCall *call,
                      double *results) {
    const Leaves leaves[LEAF_KINDS] = {leaves_shared(call->point), leaves_shared(call->givens),
                                       leaves_shared(call->state), leaves_shared(call->fields)};
    listing_run(listing, leaves, 1, agent->slots);
    for (size_t i = 0; i < listing->results.count; i++) {
        results[i] = listing_result(listing, agent->slots, i)->at[0];
    }
}

static void run_step(Agent *agent, const Trial *trial, KernelCall *call) {
    const Code *code = agent->model->code;
    call->givens = code->givens;
    call->point = agent->parameters.of;
    call->state = agent_state(agent, trial);
    if (!call->state) {
        interpret(agent, &code->start, call, agent->first_state);
        call->state = agent->first_state;
    }
    Kernel *kernel = code->routines[STEP_ROUTINE].kernel;
    if (kernel) {
        kernel(call);
    } else {
        interpret(agent, call->only_learns ? &code->learn : &code->step, call, call->outputs);
    }
}

void agent_predict(Agent *agent, const Trial *trial, const double *fields) {
    run_step(agent, trial, &(KernelCall){.fields = fields, .outputs = agent->outputs});
}

static double *room_for_states(Agent *agent, const Trial *trial) {
    reserve_contexts(agent, (size_t)trial->context + 1);
    return agent->states + trial->context * agent->model->state_count;
}

void agent_learn(Agent *agent, const Trial *trial, const double *fields) {
    const Model *model = agent->model;
    agent_predict(agent, trial, fields);
    if (trial_is_answered(trial)) {
        double *states = room_for_states(agent, trial);
        for (size_t s = 0; s < model->state_count; s++) {
            states[s] = agent->outputs[model->output_count + s];
        }
        agent->episodes[trial->context] = trial->episode;
    }
}

void agent_replay(Agent *agent, const Trials *trials, Window window) {
    KernelCall call = {.only_learns = true};
    for (size_t t = window.first; t < window.end; t++) {
        const Trial *trial = &trials->items[t];
        if (trial_is_answered(trial)) {
            call.fields = trials_fields(trials, t);
            call.outputs = room_for_states(agent, trial);
            run_step(agent, trial, &call);
            agent->episodes[trial->context] = trial->episode;
        }
    }
}

static Cell draw(const Model *model, const Score *score, const double *forecast, gsl_rng *rng) {
    if (isnan(forecast[0])) {
        return CELL_MISSING;
    }
    if (score->kind == SCORE_NORMAL) {
        return cell_of_number(forecast[0] + gsl_ran_gaussian_ziggurat(rng, forecast[1]));
    }
    double rest = gsl_rng_uniform(rng);
    if (score->kind == SCORE_BERNOULLI) {
        return rest < forecast[0];
    }
    const Set *set = &model->sets[score->set];
    size_t member = 0;
    for (; member + 1 < set->count && rest >= forecast[member]; member++) {
        rest -= forecast[member];
    }
    return set->members[member];
}

Cell agent_draw(Agent *agent, const Trial *trial, double *fields, size_t score, gsl_rng *rng) {
    const Score *line = &agent->model->scores[score];
    agent_predict(agent, trial, fields);
    const Cell cell = draw(agent->model, line, agent->outputs + line->first_output, rng);
    fields[line->field] = field_of_cell(cell);
    return cell;
}
