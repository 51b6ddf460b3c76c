#include "formats/live/growing_nev.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "formats/growth.h"

static const double APPEARANCE_SECONDS = 1;

bool growing_nev_open(GrowingNev *self, const Input *nsx, Error *err) {
    const double deadline = clock_seconds() + APPEARANCE_SECONDS;
    const char *path;
    while ((path = nev_path_beside(nsx)) == NULL) {
        if (clock_seconds() > deadline || interrupt_requested()) {
            return true;
        }
        if (!growth_wait(nsx, err)) {
            return false;
        }
    }
    self->cursor.clock = 1;
    self->nev.input = input_follow(path, nsx->outlet, err);
    return self->nev.input != NULL && nev_read_headers(&self->nev, err);
}

static bool read_packets(GrowingNev *self, Error *err) {
    Input *input = self->nev.input;
    const size_t size = self->nev.packet_size;
    if (!growth_measure(input, err)) {
        return false;
    }
    for (const off_t end = input->size; input->position + (off_t)size <= end;) {
        Event event;
        if (!input_fill(input, size, err)) {
            return false;
        }
        if (input->count < size) {
            return extent_shrank(input_extent(input, 0), err);
        }
        if (nev_read_packet(&self->nev, &self->cursor, 0, &event)) {
            events_add(&self->held, event);
        }
        input_consume(input, size);
    }
    return true;
}

bool growing_nev_read(GrowingNev *self, Events *events, bool last, Error *err) {
    const Input *input = self->nev.input;
    if (input == NULL) {
        return true;
    }
    const off_t before = input->position;
    if (!read_packets(self, err)) {
        return false;
    }
    const double now = clock_seconds();
    self->grew = input->position > before ? now : self->grew;
    const bool settled = last || now - self->grew > NEV_DISORDER_SECONDS;
    while (self->held.count > 0 &&
           (settled || self->held.heap[0].time < self->cursor.latest - NEV_DISORDER_SECONDS)) {
        events_add(events, events_remove_first(&self->held));
    }
    return true;
}

void growing_nev_close(GrowingNev *self) {
    nev_close(&self->nev);
    events_free(&self->held);
}
