#include "coupling/matching.h"

#include "base/memory.h"

TrialGroup *matching_group(Matching *matching, size_t group) {
    RESERVE(matching->groups, matching->group_capacity, group + 1);
    while (matching->group_count <= group) {
        matching->groups[matching->group_count++] = (TrialGroup){0};
    }
    return &matching->groups[group];
}

bool matching_add(Matching *matching, size_t group, const float complex *coefficients, Error *err) {
    TrialGroup *trials = matching_group(matching, group);
    if (matching->holds) {
        RESERVE(trials->offsets, trials->capacity, trials->count + 1);
        trials->offsets[trials->count++] = matching->spill.size;
        return spill_add(&matching->spill, coefficients, matching->trial_bytes, err);
    }
    if (trials->count++ == 0) {
        matching->statistic->begin(matching->statistic, true);
    }
    matching->statistic->add(matching->statistic, coefficients);
    return true;
}

size_t matching_smallest(const Matching *matching) {
    size_t smallest = SIZE_MAX;
    for (size_t group = 0; group < matching->group_count; group++) {
        size_t count = matching->groups[group].count;
        smallest = count >= LEAST_TRIALS ? size_min(smallest, count) : smallest;
    }
    return smallest;
}

/* Sums `size` trials, evenly spaced from the one at `first`. */
static bool sum_subset(Matching *matching, const TrialGroup *trials, size_t first, size_t size,
                       Error *err) {
    OWNED void *scratch = memory_new(1, matching->trial_bytes);
    matching->statistic->begin(matching->statistic, size == trials->count);
    for (size_t i = 0; i < size; i++) {
        uint64_t offset = trials->offsets[(first + i * trials->count / size) % trials->count];
        const void *trial =
            spill_read(&matching->spill, offset, matching->trial_bytes, scratch, err);
        if (!trial) {
            return false;
        }
        matching->statistic->add(matching->statistic, trial);
    }
    return true;
}

bool matching_measure(Matching *matching, size_t group, size_t size, const ResultNames *names,
                      size_t block, float *results, Error *err) {
    const TrialGroup *trials = &matching->groups[group];
    CouplingStatistic *statistic = matching->statistic;
    if (matching->holds && !sum_subset(matching, trials, 0, trials->count, err)) {
        return false;
    }
    statistic->end(statistic, results);
    if (size == trials->count || names->biased == 0) {
        return true;
    }
    size_t subsets = divide_up(trials->count, size);
    memset(results, 0, names->biased * block * sizeof(float));
    for (size_t subset = 0; subset < subsets; subset++) {
        OWNED float *own = NEW(float, names->count *block);
        if (!sum_subset(matching, trials, subset, size, err)) {
            return false;
        }
        statistic->end(statistic, own);
        for (size_t i = 0; i < names->biased * block; i++) {
            results[i] += own[i] / (float)subsets;
        }
    }
    return true;
}

void matching_free(Matching *matching) {
    for (size_t group = 0; group < matching->group_count; group++) {
        free(matching->groups[group].offsets);
    }
    free(matching->groups);
    spill_free(&matching->spill);
}
