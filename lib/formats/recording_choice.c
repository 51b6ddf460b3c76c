/* Which tracks of a recording go out, which of their channels are neural, and which is the main. */
#include "base/limits.h"
#include "formats/recording.h"

/* Signals that have names of their own may share those of their channels. */
static void make_channel_names_unique(Recording *recording) {
    OWNED_BY(dictionary_free) Dictionary shared = {0};
    for (size_t t = 0; t < recording->track_count; t++) {
        OWNED_BY(dictionary_free) Dictionary own = {0};
        Dictionary *taken = recording->tracks[t].name != NULL ? &own : &shared;
        const Signal *stored = &recording->tracks[t].stored;
        for (size_t i = 0; i < stored->channel_count; i++) {
            stored->channels[i].name = name_unique(taken, stored->channels[i].name);
        }
    }
}

/* Channels of the best kind that the wanted tracks have are neural, and all others auxiliary. */
static void settle_neural(Recording *recording) {
    ChannelKind best = CHANNEL_SENSOR;
    for (size_t t = 0; t < recording->track_count; t++) {
        const Track *track = &recording->tracks[t];
        for (size_t i = 0; !track->left_out && i < track->stored.channel_count; i++) {
            best = track->kinds[i] < best ? track->kinds[i] : best;
        }
    }
    for (size_t t = 0; t < recording->track_count; t++) {
        const Track *track = &recording->tracks[t];
        for (size_t i = 0; i < track->stored.channel_count; i++) {
            track->stored.channels[i].auxiliary = track->kinds[i] > best;
        }
    }
}

static bool outranks(const Track *a, const Track *b, const Names *wanted) {
    const size_t neural[] = {track_count_neural(a, wanted), track_count_neural(b, wanted)};
    const size_t all[] = {track_count_wanted(a, wanted), track_count_wanted(b, wanted)};
    if (neural[0] != neural[1]) {
        return neural[0] > neural[1];
    }
    return neural[0] == 0 && all[0] != all[1] ? all[0] > all[1] : a->stored.rate > b->stored.rate;
}

/* The one with the most chosen neural channels, and of those the fastest. NULL when there is none.
 */
static Track *main_track(Recording *recording) {
    const Names *wanted = &recording->reader.options.channels;
    Track *best = NULL;
    settle_neural(recording);
    for (size_t i = 0; i < recording->track_count; i++) {
        Track *track = &recording->tracks[i];
        if (track_count_wanted(track, wanted) > 0 &&
            (best == NULL || outranks(track, best, wanted))) {
            best = track;
        }
    }
    return best;
}

/* Each signal has two names: its own, and `signal` for the one that would be main. */
static bool choose_streams(Recording *recording, Error *err) {
    const Reader *reader = &recording->reader;
    const size_t count = recording->track_count;
    const Track *usual = main_track(recording);
    OWNED_BY(dictionary_free) Dictionary taken = {0};
    OWNED_BY(names_free) Names names = {0};
    for (size_t i = 0; i < count; i++) {
        Track *track = &recording->tracks[i];
        track->name = track->name != NULL ? name_unique(&taken, track->name) : NULL;
        names_add(&names, track_own_name(track));
    }
    if (usual != NULL) {
        names_add(&names, intern("signal"));
    }
    if (recording->spikes.count > 0) {
        names_add(&names, intern(SPIKES_TABLE));
    }
    OWNED bool *wanted = NEW(bool, count + 2);
    if (!selection_choose(&reader->options.selection, &names, wanted, err)) {
        return FAIL_WITHIN(err, "%s", reader->name);
    }
    for (size_t i = 0; i < count; i++) {
        recording->tracks[i].left_out =
            !wanted[i] && !(wanted[count] && &recording->tracks[i] == usual);
    }
    return true;
}

void track_note_damage(Track *track, const Error *damage) {
    track->damage = intern(damage->text);
}

/* One whose channels are unknown might have been the main one. */
static bool leave_out_damaged(Recording *recording, Error *err) {
    const ReadOptions *options = &recording->reader.options;
    for (size_t i = 0; i < recording->track_count; i++) {
        Track *track = &recording->tracks[i];
        if (track->damage == NULL) {
            continue;
        }
        const bool asked = options->channels.count > 0
                               ? track_count_wanted(track, &options->channels) > 0
                               : !track->left_out && (options->selection.streams.count > 0 ||
                                                      track->stored.channel_count == 0);
        if (asked || track == recording->main) {
            return FAIL(err, "%s%s", track->damage,
                        recording->track_count > 1 ? "; --stream can choose the other signals"
                                                   : "");
        }
        warn_once("%s, so it is left out", track->damage);
        track->left_out = true;
    }
    return true;
}

static bool choose(Recording *recording, Error *err) {
    const Reader *reader = &recording->reader;
    if (recording->track_count > MAX_STREAMS / 2) {
        return FAIL(err, "%s has more than %d signals", reader->name, MAX_STREAMS / 2);
    }
    make_channel_names_unique(recording);
    if (!choose_streams(recording, err) ||
        !tracks_have_wanted(recording->tracks, recording->track_count, reader, err)) {
        return false;
    }
    recording->main = main_track(recording);
    return true;
}
bool recording_choose(Recording *recording, Error *err) {
    const bool chosen = recording->chosen || choose(recording, err);
    recording->chosen = true;
    return chosen && leave_out_damaged(recording, err);
}
