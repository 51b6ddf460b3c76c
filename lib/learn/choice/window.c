#include "learn/choice/window.h"

#include "base/memory.h"

void cutter_init(WindowCutter *cutter, const ChoiceModel *model, WindowStart start) {
    learner_init(&cutter->carried, model, 0);
    cutter->carried_to = 0;
    cutter->start = start;
    cutter->copy = (ChoiceSequence){0};
}

void cutter_free(WindowCutter *cutter) {
    learner_free(&cutter->carried);
    sequence_free(&cutter->copy);
}

static size_t start_of_episode(ChoiceSequence sequence, size_t t) {
    while (t > 0 && sequence.trials[t - 1].episode == sequence.trials[t].episode) {
        t--;
    }
    return t;
}

ChoiceData cutter_cut(WindowCutter *cutter, ChoiceSequence sequence, Window window) {
    size_t first = window.first;
    if (cutter->start == START_HISTORY) {
        first = start_of_episode(sequence, first);
    }
    sequence_free(&cutter->copy);
    cutter->copy = sequence_copy(sequence_part(sequence, first, window.end));
    for (size_t t = first; t < window.first; t++) {
        cutter->copy.trials[t - first].scored = false;
    }
    if (cutter->start == START_RESET) {
        sequence_link(cutter->copy);
    }
    if (cutter->start != START_CARRY) {
        return (ChoiceData){.sequence = cutter->copy};
    }
    learner_reserve(&cutter->carried, sequence.context_count);
    learner_run(&cutter->carried, sequence_part(sequence, cutter->carried_to, first), NULL);
    cutter->carried_to = first;
    return (ChoiceData){cutter->copy, &cutter->carried};
}

void cutter_carry(WindowCutter *cutter, const Parameters *parameters) {
    learner_set(&cutter->carried, parameters);
}

size_t stages_need(Stages stages) {
    return stages.size + stages.count - 1;
}

void stages_place(Stages stages, ChoiceSequence sequence, Window *windows, Window *shares) {
    OWNED size_t *scored = NEW(size_t, sequence.count);
    size_t scored_count = 0;
    for (size_t t = 0; t < sequence.count; t++) {
        if (sequence.trials[t].scored) {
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
        shares[s] = (Window){0, sequence.count};
        if (s > 0) {
            /* A trial halfway between two centres goes to the earlier stage. */
            shares[s].first = scored[(former_rank + rank + stages.size - 1) / 2 + 1];
            shares[s - 1].end = shares[s].first;
        }
        former_rank = rank;
    }
}
