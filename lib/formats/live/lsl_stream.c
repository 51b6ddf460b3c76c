#include "formats/live/lsl_stream.h"

#include "base/clock.h"
#include "base/limits.h"
#include "base/memory.h"
#include "formats/fields.h"

enum { MOST_STREAMS = 1024, BUFFER_SECONDS = 60 };

/* How often the resolver's results are read, and how long a namesake has to answer as well. */
static const double LOOK_SECONDS = 0.02;
static const double SETTLE_SECONDS = 0.1;

/* What the resolver knows at present. */
typedef struct {
    size_t count;
    LslInfo *infos[MOST_STREAMS];
    bool has_own;   /* the one that the inlet was last made for */
    size_t matches; /* apart from that */
    LslInfo *match;
} ResolvedStreams;

static void sighting_free(ResolvedStreams *sighting) {
    for (size_t i = 0; i < sighting->count; i++) {
        lsl.lsl_destroy_streaminfo(sighting->infos[i]);
    }
}

/* A stream matches by its name or, if none does, by its type or source_id. */
static void look(LslStream *stream, ResolvedStreams *seen) {
    const char *(*const properties[])(LslInfo *) = {lsl.lsl_get_name, lsl.lsl_get_type,
                                                    lsl.lsl_get_source_id};
    const int32_t found = lsl.lsl_resolver_results(stream->resolver, seen->infos, MOST_STREAMS);
    seen->count = found > 0 ? (size_t)found : 0;
    stream->looked = clock_seconds();
    for (size_t p = 0; p < COUNT_OF(properties) && seen->matches == 0; p++) {
        for (size_t i = 0; i < seen->count; i++) {
            LslInfo *info = seen->infos[i];
            if (stream->uid != NULL && strcmp(lsl.lsl_get_uid(info), stream->uid) == 0) {
                seen->has_own = true;
            } else if (strcmp(properties[p](info), stream->wanted) == 0) {
                seen->match = info;
                seen->matches++;
            }
        }
    }
}

static void lose(LslStream *stream) {
    lsl.lsl_destroy_inlet(stream->inlet);
    stream->inlet = NULL;
    stream->lost |= stream->described;
    stream->described = false;
    stream->sighted = 0;
    stream->heard = clock_seconds();
}

static bool is_lost(LslStream *stream, int32_t failure) {
    const bool lost = failure != 0 && failure != LSL_TIMEOUT;
    if (lost) {
        lose(stream);
    }
    return lost;
}

static bool search(LslStream *stream, Error *err) {
    /* The resolver remembers a dead stream for a while. One that it still knows later is alive. */
    if (clock_seconds() - stream->heard > 2 * LSL_FORGET_SECONDS) {
        stream->uid = NULL;
    }
    OWNED_BY(sighting_free) ResolvedStreams seen = {0};
    look(stream, &seen);
    if (seen.matches == 0 || stream->sighted == 0) {
        stream->sighted = seen.matches > 0 ? stream->looked : 0;
    } else if (seen.matches == 1 && stream->looked - stream->sighted > SETTLE_SECONDS) {
        stream->uid = intern(lsl.lsl_get_uid(seen.match));
        stream->inlet = lsl.lsl_create_inlet(seen.match, BUFFER_SECONDS, 0, true);
        stream->heard = stream->looked;
    }
    return seen.matches <= 1 ||
           FAIL(err, "%zu LSL streams answer to '%s'; give the source_id of one", seen.matches,
                stream->wanted);
}

/* A program that makes a new outlet can leave the old one's connection open, and silent for ever.
 */
static void check_replaced(LslStream *stream) {
    OWNED_BY(sighting_free) ResolvedStreams seen = {0};
    look(stream, &seen);
    if (!seen.has_own && seen.matches > 0) {
        lose(stream);
    }
}

static bool same_shape(LslInfo *a, LslInfo *b) {
    return lsl.lsl_get_channel_count(a) == lsl.lsl_get_channel_count(b) &&
           lsl.lsl_get_channel_format(a) == lsl.lsl_get_channel_format(b) &&
           lsl.lsl_get_nominal_srate(a) == lsl.lsl_get_nominal_srate(b);
}

static bool describe(LslStream *stream, Error *err) {
    int32_t failure = 0;
    LslInfo *info = lsl.lsl_get_fullinfo(stream->inlet, 0, &failure);
    if (is_lost(stream, failure) || info == NULL) {
        return true;
    }
    stream->described = true;
    if (stream->info != NULL) {
        const bool same = same_shape(stream->info, info);
        lsl.lsl_destroy_streaminfo(info);
        return same || FAIL(err, "the LSL stream '%s' is back with other channels or another rate",
                            stream->wanted);
    }
    stream->info = info;
    const int32_t count = lsl.lsl_get_channel_count(info);
    return (count > 0 && count <= MAX_CHANNELS) ||
           FAIL(err, "the LSL stream '%s' has %d channels; the limit is from 1 to %d",
                stream->wanted, count, MAX_CHANNELS);
}

bool lsl_stream_connect(LslStream *stream, Error *err) {
    const double now = clock_seconds();
    const bool may_look = now - stream->looked > LOOK_SECONDS;
    if (stream->inlet == NULL) {
        return !may_look || search(stream, err);
    }
    stream->heard = stream->pulled ? now : stream->heard;
    stream->pulled = false;
    if (may_look && now - stream->heard > LSL_FORGET_SECONDS) {
        check_replaced(stream);
    }
    return stream->inlet == NULL || stream->described || describe(stream, err);
}

void lsl_stream_correct(LslStream *stream) {
    int32_t failure = LSL_TIMEOUT;
    const double correction =
        stream->described ? lsl.lsl_time_correction(stream->inlet, 0, &failure) : 0;
    if (failure == 0) {
        stream->correction = correction;
        stream->corrected = true;
    }
}

void lsl_stream_free(LslStream *stream) {
    free(stream->states);
    if (stream->inlet != NULL) {
        lsl.lsl_destroy_inlet(stream->inlet);
    }
    if (stream->info != NULL) {
        lsl.lsl_destroy_streaminfo(stream->info);
    }
}

bool lsl_stream_is_signal(const LslStream *stream) {
    return lsl.lsl_get_nominal_srate(stream->info) > 0 &&
           lsl.lsl_get_channel_format(stream->info) != LSL_STRING &&
           !type_is_trigger(lsl.lsl_get_type(stream->info));
}

SampleType lsl_stream_sample_type(const LslStream *stream) {
    switch (lsl.lsl_get_channel_format(stream->info)) {
    case LSL_INT8:
    case LSL_INT16:
        return SAMPLE_INT16;
    case LSL_INT32:
        return SAMPLE_INT32;
    case LSL_FLOAT32:
        return SAMPLE_FLOAT32;
    default:
        return SAMPLE_FLOAT64;
    }
}

static const char *text_of(LslElement *channel, const char *name) {
    const char *text = lsl.lsl_child_value_n(channel, name);
    return field_text((const unsigned char *)text, strlen(text));
}

void lsl_stream_add_channels(const LslStream *stream, Track *track) {
    LslElement *channel =
        lsl.lsl_child(lsl.lsl_child(lsl.lsl_get_desc(stream->info), "channels"), "channel");
    for (int32_t i = 0; i < lsl.lsl_get_channel_count(stream->info); i++) {
        const char *type = text_of(channel, "type");
        track_add_typed_channel(track,
                                (Channel){.name = text_of(channel, "label"),
                                          .unit = text_of(channel, "unit"),
                                          .gain = 1},
                                type[0] != '\0' ? type : lsl.lsl_get_type(stream->info));
        channel = lsl.lsl_next_sibling_n(channel, "channel");
    }
}

static double pull(LslStream *stream, LslPull *function, void *values) {
    int32_t failure = 0;
    const int32_t count = lsl.lsl_get_channel_count(stream->info);
    const double stamp =
        stream->described ? function(stream->inlet, values, count, 0, &failure) : 0;
    stream->pulled |= stamp != 0;
    return is_lost(stream, failure) ? 0 : stamp;
}

double lsl_stream_pull_row(LslStream *stream, void *row) {
    LslPull *const functions[] = {[SAMPLE_INT16] = lsl.lsl_pull_sample_s,
                                  [SAMPLE_INT32] = lsl.lsl_pull_sample_i,
                                  [SAMPLE_FLOAT32] = lsl.lsl_pull_sample_f,
                                  [SAMPLE_FLOAT64] = lsl.lsl_pull_sample_d};
    return pull(stream, functions[lsl_stream_sample_type(stream)], row);
}

double lsl_stream_pull_cells(LslStream *stream, Cell *cells) {
    const size_t count = (size_t)lsl.lsl_get_channel_count(stream->info);
    OWNED char **texts = NEW(char *, count);
    const double stamp = pull(stream, lsl.lsl_pull_sample_str, texts);
    for (size_t i = 0; i < count; i++) {
        if (texts[i] != NULL) {
            cells[i] = field_label((const unsigned char *)texts[i], strlen(texts[i]));
            lsl.lsl_destroy_string(texts[i]);
        }
    }
    return stamp;
}
