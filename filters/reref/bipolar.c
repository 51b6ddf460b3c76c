#include "reref/bipolar.h"

#include "base/limits.h"
#include "base/memory.h"
#include "dsp/grid.h"
#include "signal/channels.h"
#include "signal/transform_steps.h"

/* An output is gains[0] * stored[channels[0]] + gains[1] * stored[channels[1]] + offset. */
typedef struct {
    size_t channels[2];
    double gains[2];
    double offset;
} Derivation;

static struct {
    Transform transform;
    Layout in;
    Derivation *derivations;
    Channel *channels;
    Batch batch; /* its layout counts both of those */
} montage;

static inline double derive(SampleType type, const Derivation *derivation, const void *row) {
    return derivation->gains[0] * sample_at(type, row, derivation->channels[0]) +
           derivation->gains[1] * sample_at(type, row, derivation->channels[1]) +
           derivation->offset;
}

VECTOR_INLINE void run_as(SampleType type, Rows rows, void *out) {
    const size_t count = montage.batch.layout.channel_count;
    const Derivation *derivations = montage.derivations;
    const bool single = layout_output_type((Layout){type}) == SAMPLE_FLOAT32;
    const size_t row_size = layout_row_size(montage.in);
    const char *row = rows.samples;
    for (size_t i = 0; i < rows.count * count; i += count, row += row_size) {
        for (size_t c = 0; c < count; c++) {
            if (single) {
                ((float *)out)[i + c] = (float)derive(type, &derivations[c], row);
            } else {
                ((double *)out)[i + c] = derive(type, &derivations[c], row);
            }
        }
    }
}

static Rows run(Transform *transform, Rows rows) {
    (void)transform;
    WITH_CONSTANT_TYPE(run_as, montage.in.type, rows, batch_extend(&montage.batch, rows.count));
    return batch_take(&montage.batch);
}

static bool is_source(size_t channel, size_t output) {
    const size_t *sources = montage.derivations[output].channels;
    return sources[0] == channel || sources[1] == channel;
}

static void spread(BadSpan span, BadSpanList *out) {
    if (span.channel == EVERY_CHANNEL) {
        bad_spans_add(out, span);
        return;
    }
    for (size_t c = 0; c < montage.batch.layout.channel_count; c++) {
        if (is_source((size_t)span.channel, c)) {
            bad_spans_add(out, (BadSpan){span.first, span.end, (int32_t)c, span.reason});
        }
    }
}

bool bipolar_draws_on(size_t channel) {
    for (size_t c = 0; c < montage.batch.layout.channel_count; c++) {
        if (!montage.channels[c].auxiliary && is_source(channel, c)) {
            return true;
        }
    }
    return false;
}

static void add_output(Channel channel, Derivation derivation) {
    size_t c = montage.batch.layout.channel_count++;
    montage.channels[c] = channel;
    montage.derivations[c] = derivation;
}

static bool add_pair(const Signal *signal, size_t first, size_t second, Error *err) {
    const Channel *a = &signal->channels[first];
    const Channel *b = &signal->channels[second];
    if (first == second) {
        return FAIL(err, "%s is paired with itself, which leaves nothing", a->name);
    }
    if (a->unit != b->unit) {
        return FAIL(err, "%s is in '%s' but %s is in '%s'; give --pairs of one kind", a->name,
                    a->unit, b->name, b->unit);
    }
    add_output((Channel){intern_format("%s-%s", a->name, b->name), a->unit, .gain = 1},
               (Derivation){{first, second}, {a->gain, -b->gain}, a->offset - b->offset});
    return true;
}

static bool add_named_pairs(const Names *pairs, const Signal *signal, Error *err) {
    for (size_t i = 0; i < pairs->count; i++) {
        OWNED_BY(names_free) Names names = {0};
        names_split(&names, pairs->items[i], ':');
        size_t first;
        size_t second;
        if (names.count != 2) {
            return FAIL_USAGE(err, "--pairs wants A:B, not '%s'", pairs->items[i]);
        }
        if (!signal_find_channel(signal, names.items[0], &first, err) ||
            !signal_find_channel(signal, names.items[1], &second, err) ||
            !add_pair(signal, first, second, err)) {
            return false;
        }
    }
    return true;
}

static bool add_neighbours(const Signal *signal, Error *err) {
    size_t previous = SIZE_MAX;
    for (size_t c = 0; c < signal->channel_count; c++) {
        if (!signal->channels[c].auxiliary) {
            if (previous != SIZE_MAX && !add_pair(signal, previous, c, err)) {
                return false;
            }
            previous = c;
        }
    }
    return montage.batch.layout.channel_count > 0 ||
           FAIL(err, "--bipolar needs two neural channels; acquire more");
}

bool bipolar_use(const Names *pairs, const Signal *in, Signal *out, Error *err) {
    montage.in = signal_layout(in);
    montage.batch.layout.type = layout_output_type(montage.in);
    montage.transform = (Transform){run, transform_holds_nothing, NULL, montage.batch.layout.type};
    montage.derivations = NEW(Derivation, pairs->count + out->channel_count);
    montage.channels = NEW(Channel, pairs->count + out->channel_count);
    if (!(pairs->count > 0 ? add_named_pairs(pairs, out, err) : add_neighbours(out, err))) {
        return false;
    }
    for (size_t c = 0; c < out->channel_count; c++) {
        if (out->channels[c].auxiliary) {
            add_output(out->channels[c], (Derivation){{c, c}, {0.5, 0.5}, 0});
        }
    }
    if (montage.batch.layout.channel_count > MAX_CHANNELS) {
        return FAIL(err, "that is over the limit of %d channels; give fewer --pairs", MAX_CHANNELS);
    }
    free(out->channels);
    out->channels = montage.channels;
    out->channel_count = montage.batch.layout.channel_count;
    transform_use(&montage.transform, spread, in, out);
    return true;
}
