#include "formats/side_by_side.h"

static inline void spread(char *to, size_t stride, const char *from, size_t size, size_t count) {
    for (size_t row = 0; row < count; row++) {
        memcpy(to + row * stride, from + row * size, size);
    }
}

void rows_insert(const Signal *whole, void *rows, size_t first, const Signal *part,
                 const void *part_rows, size_t count) {
    OWNED double *values = NULL;
    if (part->type != whole->type) {
        RESIZE(values, count * part->channel_count);
        samples_to_doubles(part->type, part_rows, count * part->channel_count, values);
        part_rows = values;
    }
    char *to = (char *)rows + first * sample_size(whole->type);
    const size_t stride = signal_row_size(whole);
    const size_t size = part->channel_count * sample_size(whole->type);
    /* With a constant size, each copy is one move. */
    if (size == 2) {
        spread(to, stride, part_rows, 2, count);
    } else if (size == 4) {
        spread(to, stride, part_rows, 4, count);
    } else if (size == 8) {
        spread(to, stride, part_rows, 8, count);
    } else {
        spread(to, stride, part_rows, size, count);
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

static bool insert_member(JoinedStore *self, const Track *track, Track *member, size_t channel,
                          size_t count, Error *err) {
    const void *rows = member->run.samples;
    if (rows == NULL) {
        const size_t size = count * signal_row_size(&member->stored);
        rows = RESIZE(member->read, size);
        if (!extent_read(member->extent, member->read, size, err)) {
            return false;
        }
    }
    rows_insert(&track->stored, self->rows, channel, &member->stored, rows, count);
    return true;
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
    for (size_t i = 0, channel = 0; i < self->count; i++) {
        Track *member = &self->members[i]->track;
        if (!insert_member(self, track, member, channel, common, err)) {
            return false;
        }
        channel += member->stored.channel_count;
    }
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
