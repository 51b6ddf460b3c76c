#include "coupling/pairs.h"

#include "base/memory.h"
#include "signal/channels.h"

static bool is_single(const CouplingSettings *settings) {
    return settings->measures[MEASURE_ITC] || settings->measures[MEASURE_PAC];
}

/* Within one group, coherence is between different channels, and pac within each. */
static bool wants_link(const CouplingSettings *settings, bool same_output, size_t a, size_t b) {
    if (is_single(settings)) {
        return !same_output || a == b;
    }
    return same_output ? a < b : a != b;
}

static bool add_pair(Pairs *pairs, const CouplingSettings *settings, size_t first, size_t second,
                     Error *err) {
    const Outputs *outputs = &pairs->outputs;
    Pool as = outputs->pools[first];
    Pool bs = outputs->pools[second];
    size_t before = pairs->link_count;
    for (const size_t *a = as.tracks; a < as.tracks + as.count; a++) {
        for (const size_t *b = bs.tracks; b < bs.tracks + bs.count; b++) {
            if (wants_link(settings, first == second, *a, *b)) {
                RESERVE(pairs->links, pairs->link_capacity, pairs->link_count + 1);
                pairs->links[pairs->link_count++] =
                    (Link){(uint32_t)*a, (uint32_t)*b, (uint32_t)pairs->count};
            }
        }
        if (pairs->link_count > MAX_LINKS) {
            return FAIL(err, "there are over %d pairs of channels; name some with --pairs",
                        MAX_LINKS);
        }
    }
    const char *label = intern_format("%s:%s", cell_name(outputs->labels[first]),
                                      cell_name(outputs->labels[second]));
    RESIZE(pairs->sizes, pairs->count + 1)[pairs->count] = pairs->link_count - before;
    RESERVE(pairs->labels, pairs->capacity, pairs->count + 1);
    pairs->labels[pairs->count++] =
        settings->measures[MEASURE_ITC] ? outputs->labels[first] : cell_label(label);
    return pairs->link_count > before ||
           FAIL(err, "'%s' pairs a channel with itself; name two channels", label);
}

/* The --group of that name, or NULL. */
static const char *find_group(const Names *groups, const char *name) {
    size_t size = strlen(name);
    for (size_t i = 0; i < groups->count; i++) {
        if (strncmp(groups->items[i], name, size) == 0 && groups->items[i][size] == '=') {
            return groups->items[i];
        }
    }
    return NULL;
}

/* Adds the group or channel to the outputs, unless it is there. */
static bool find_output(Outputs *outputs, const Names *groups, const Signal *signal,
                        const char *name, size_t *output, Error *err) {
    const char *group = find_group(groups, name);
    size_t channel = 0;
    if (!group && !signal_find_channel(signal, name, &channel, err)) {
        return false;
    }
    const char *label = group ? name : signal->channels[channel].name;
    for (*output = 0; *output < outputs->count; ++*output) {
        if (cell_equal(outputs->labels[*output], cell_label(label))) {
            return true;
        }
    }
    return group ? outputs_add_groups(outputs, signal, &(Names){1, 1, &group}, err)
                 : outputs_add(outputs, signal, label, &channel, 1, err);
}

/* A name may have colons of its own, so the pair is split after the first part that is a name. */
static bool add_named_pair(Pairs *pairs, const CouplingSettings *settings, const Signal *signal,
                           const char *text, Error *err) {
    const Names *groups = &settings->groups;
    size_t first;
    size_t second;
    error_set(err, ERROR_USAGE, "'%s' is not a pair; give A:B", text);
    for (const char *colon = strchr(text, ':'); colon; colon = strchr(colon + 1, ':')) {
        const char *name = intern_bytes(text, (size_t)(colon - text));
        if (find_output(&pairs->outputs, groups, signal, name, &first, err)) {
            return find_output(&pairs->outputs, groups, signal, colon + 1, &second, err) &&
                   add_pair(pairs, settings, first, second, err);
        }
    }
    return false;
}

static bool add_named_pairs(Pairs *pairs, const CouplingSettings *settings, const Signal *signal,
                            Error *err) {
    Dictionary seen = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < settings->pairs.count; i++) {
        const char *text = settings->pairs.items[i];
        ok = add_named_pair(pairs, settings, signal, text, err) &&
             (dictionary_add(&seen, &pairs->labels[i], sizeof(Cell)) == i ||
              FAIL_USAGE(err, "'%s' is given twice", text));
    }
    dictionary_free(&seen);
    return ok || FAIL_WITHIN(err, "--pairs");
}

bool pairs_init(Pairs *pairs, const CouplingSettings *settings, const Signal *signal, Error *err) {
    Outputs *outputs = &pairs->outputs;
    if (settings->pairs.count > 0) {
        return add_named_pairs(pairs, settings, signal, err);
    }
    bool ok = settings->groups.count > 0
                  ? outputs_add_groups(outputs, signal, &settings->groups, err)
                  : outputs_add_neural(outputs, signal, true, err);
    for (size_t a = 0; ok && a < outputs->count; a++) {
        ok = !is_single(settings) || add_pair(pairs, settings, a, a, err);
        for (size_t b = a + 1; ok && !is_single(settings) && b < outputs->count; b++) {
            ok = add_pair(pairs, settings, a, b, err);
        }
    }
    return ok && (pairs->count > 0 ||
                  FAIL(err, "a pair needs two channels or groups, and there is only '%s'",
                       cell_name(outputs->labels[0])));
}

void pairs_free(Pairs *pairs) {
    outputs_free(&pairs->outputs);
    free(pairs->labels);
    free(pairs->sizes);
    free(pairs->links);
    *pairs = (Pairs){0};
}
