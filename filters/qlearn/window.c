#include "qlearn/window.h"

#include "base/memory.h"

void cutter_init(WindowCutter *cutter, const Model *model, WindowStart start, size_t history) {
    *cutter = (WindowCutter){start, start == START_HISTORY ? history : 0};
    agent_init(&cutter->carried, model, &(Parameters){0});
}

void cutter_free(WindowCutter *cutter) {
    agent_free(&cutter->carried);
}

/* Without an earlier fit there is nothing to carry the states under, so all is replayed. */
static size_t first_replayed(const WindowCutter *cutter, const Trials *trials, Window window) {
    const size_t most =
        cutter->has_fit || cutter->start == START_RESET ? cutter->history : SIZE_MAX;
    size_t t = window.first;
    while (t > 0 && window.first - t < most &&
           trials->items[t - 1].episode == trials->items[t].episode) {
        t--;
    }
    return t;
}

static const Agent *carried_states(const WindowCutter *cutter) {
    const bool carries = cutter->start != START_RESET && cutter->history != SIZE_MAX;
    return carries && cutter->has_fit ? &cutter->carried : NULL;
}

Sequence cutter_cut(WindowCutter *cutter, const Trials *trials, Window window) {
    const size_t first = first_replayed(cutter, trials, window);
    if (carried_states(cutter)) {
        agent_replay(&cutter->carried, trials, (Window){cutter->carried_to, first});
        cutter->carried_to = first;
    }
    return sequence_after(cutter->carried.model, trials, first, window, carried_states(cutter));
}

void cutter_replay(const WindowCutter *cutter, const Trials *trials, Window window, Agent *agent) {
    agent_inherit(agent, carried_states(cutter));
    agent_replay(agent, trials, (Window){first_replayed(cutter, trials, window), window.end});
}

void cutter_carry(WindowCutter *cutter, const Parameters *parameters) {
    cutter->carried.parameters = *parameters;
    cutter->has_fit = true;
}

size_t stages_need(Stages stages) {
    return stages.size + stages.count - 1;
}

void stages_place(Stages stages, const Trials *trials, Window *windows, Window *shares) {
    OWNED size_t *scored = NEW(size_t, trials->count);
    size_t scored_count = 0;
    for (size_t t = 0; t < trials->count; t++) {
        if (trials->items[t].kind == TRIAL_SCORED) {
            scored[scored_count++] = t;
        }
    }
    size_t steps = size_max(stages.count - 1, 1);
    size_t former_rank = 0;
    for (size_t s = 0; s < stages.count; s++) {
        size_t rank = (2 * s * (scored_count - stages.size) + steps) / (2 * steps); /* rounded */
        /* A window takes in the forced trials that lead up to it. */
        size_t first = rank == 0 ? 0 : scored[rank - 1] + 1;
        windows[s] = (Window){first, scored[rank + stages.size - 1] + 1};
        shares[s] = (Window){0, trials->count};
        if (s > 0) {
            /* A trial halfway between two centres goes to the earlier stage. */
            shares[s].first = scored[(former_rank + rank + stages.size - 1) / 2 + 1];
            shares[s - 1].end = shares[s].first;
        }
        former_rank = rank;
    }
}
