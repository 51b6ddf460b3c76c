#include "learn/choice/sequence.h"

#include "base/memory.h"

#include <string.h>

ChoiceSequence sequence_part(ChoiceSequence sequence, size_t first, size_t end) {
    return (ChoiceSequence){sequence.trials + first, end - first, sequence.context_count};
}

ChoiceSequence sequence_copy(ChoiceSequence sequence) {
    ChoiceSequence copy = sequence;
    copy.trials = NEW(ChoiceTrial, sequence.count);
    memcpy(copy.trials, sequence.trials, sequence.count * sizeof *copy.trials);
    return copy;
}

void sequence_free(ChoiceSequence *sequence) {
    free(sequence->trials);
}

void sequence_link(ChoiceSequence sequence) {
    OWNED LatestChoice *latest = NEW(LatestChoice, sequence.context_count);
    for (size_t t = 0; t < sequence.count; t++) {
        ChoiceTrial *trial = &sequence.trials[t];
        trial_recall(trial, latest[trial->context]);
        trial_remember(trial, &latest[trial->context]);
    }
}

size_t sequence_answered_count(ChoiceSequence sequence) {
    size_t count = 0;
    for (size_t t = 0; t < sequence.count; t++) {
        count += sequence.trials[t].choice != NO_ARM;
    }
    return count;
}

size_t sequence_scored_count(ChoiceSequence sequence) {
    size_t count = 0;
    for (size_t t = 0; t < sequence.count; t++) {
        count += sequence.trials[t].scored;
    }
    return count;
}
