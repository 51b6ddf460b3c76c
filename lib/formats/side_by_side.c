#include "formats/side_by_side.h"
#include "formats/planar.h"

static void insert(const Signal *whole, SignalPart part, size_t count, unsigned char *to) {
    const size_t width = part.signal->channel_count;
    OWNED double *values = NULL;
    if (part.signal->type != whole->type) {
        samples_to_doubles(part.signal->type, part.rows, count * width,
                           RESIZE(values, count * width));
        part.rows = (const unsigned char *)values;
    }
    const size_t stride = signal_row_size(whole);
    const size_t size = width * sample_size(whole->type);
    for (size_t row = 0; row < count; row++) {
        memcpy(to + row * stride, part.rows + row * size, size);
    }
}

void rows_join(const Signal *whole, const SignalPart *parts, size_t part_count, size_t count,
               void *rows) {
    OWNED const unsigned char **planes = NEW(const unsigned char *, part_count);
    bool planar = part_count == whole->channel_count;
    for (size_t i = 0; i < part_count; i++) {
        planes[i] = parts[i].rows;
        planar &= parts[i].signal->type == whole->type;
    }
    if (planar) {
        planar_to_rows(planes, part_count, count, sample_size(whole->type), rows);
        return;
    }
    for (size_t i = 0, channel = 0; i < part_count; channel += parts[i++].signal->channel_count) {
        insert(whole, parts[i], count, (unsigned char *)rows + channel * sample_size(whole->type));
    }
}

bool tracks_run_together(const Track *a, const Track *b) {
    const Store *first = a->store;
    const Store *second = b->store;
    bool same = a->stored.rate == b->stored.rate && first->stretch_count == second->stretch_count;
    for (size_t i = 0; same && i < first->stretch_count; i++) {
        const Stretch *x = &first->stretches[i];
        const Stretch *y = &second->stretches[i];
        same = x->clock == y->clock && x->origin == y->origin && x->count == y->count;
    }
    return same;
}

/* A track that hands all its channels to another. */
typedef struct {
    Track track;
    Stream stream;
} Member;

typedef struct {
    Store store;
    size_t count;
    Member **members;
    unsigned char *rows;
} JoinedStore;

static bool fetch_rows(Track *member, size_t count, SignalPart *part, Error *err) {
    const size_t size = count * signal_row_size(&member->stored);
    const bool in_file = member->run.samples == NULL;
    *part =
        (SignalPart){&member->stored, in_file ? RESIZE(member->read, size) : member->run.samples};
    return !in_file || extent_read(member->extent, member->read, size, err);
}

/* Each member is offered all the rows that are left, so that it can read ahead to a chunk's end. */
static bool offer(Store *store, Track *track, size_t first, size_t count, Error *err) {
    JoinedStore *self = (JoinedStore *)store;
    size_t common = size_min(count, track_rows_in_step(track, BLOCK_BYTES));
    for (size_t i = 0; i < self->count; i++) {
        Track *member = &self->members[i]->track;
        member->block_rows = track_rows_in_step(track, BLOCK_BYTES);
        if (!member->store->offer(member->store, member, first, count, err)) {
            return false;
        }
        common = size_min(common, member->run.count);
    }
    RESIZE(self->rows, common * signal_row_size(&track->stored));
    OWNED SignalPart *parts = NEW(SignalPart, self->count);
    for (size_t i = 0; i < self->count; i++) {
        if (!fetch_rows(&self->members[i]->track, common, &parts[i], err)) {
            return false;
        }
    }
    rows_join(&track->stored, parts, self->count, common, self->rows);
    track_offer_stored(track, self->rows, common);
    return true;
}

static void release(Store *store) {
    JoinedStore *self = (JoinedStore *)store;
    for (size_t i = 0; i < self->count; i++) {
        store_free(self->members[i]->track.store);
        track_free(&self->members[i]->track);
        free(self->members[i]);
    }
    free(self->members);
    free(self->rows);
}

static void add_member(Track *track, Track *more) {
    JoinedStore *self = (JoinedStore *)track->store;
    Member *member = NEW(Member, 1);
    *member = (Member){*more, {.signal = more->stored}};
    member->track.stream = &member->stream;
    member->track.picks = NEW(size_t, more->stored.channel_count);
    for (size_t i = 0; i < more->stored.channel_count; i++) {
        member->track.picks[i] = i;
        track_add_channel(track, more->stored.channels[i]);
        track->kinds[track->stored.channel_count - 1] = more->kinds[i];
    }
    track->stored.type = sample_type_for_both(track->stored.type, more->stored.type);
    RESIZE(self->members, self->count + 1);
    self->members[self->count++] = member;
    *more = (Track){0};
}

void track_join(Track *track, Track *more) {
    if (track->store->offer != offer) {
        Track own = *track;
        JoinedStore *self = NEW(JoinedStore, 1);
        self->store = (Store){.offer = offer, .release = release};
        for (size_t i = 0; i < own.store->stretch_count; i++) {
            const Stretch *stretch = &own.store->stretches[i];
            store_add_on_clock(&self->store, stretch->count,
                               (Mark){stretch->clock, stretch->origin});
        }
        *track = (Track){.name = own.name,
                         .store = &self->store,
                         .stored = {.rate = own.stored.rate, .type = own.stored.type}};
        add_member(track, &own);
    }
    add_member(track, more);
}
