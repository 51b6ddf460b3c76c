#include "formats/markers.h"

#include "formats/stamps.h"

bool marker_is_event(MarkerState *state, double rate, double time, Cell value) {
    if (!(rate > 0)) {
        return true;
    }
    const StampRule rule = stamps_of_computer(rate);
    const bool alone =
        state->begun && stamp_step(&rule, time - state->time - rule.period) != STEP_EVEN;
    state->begun = true;
    state->time = time;
    return marker_fires(&state->value, value) || alone;
}

void triggers_find(TriggerChannels *triggers, const Track *track) {
    triggers->channels = NEW(size_t, track->stored.channel_count);
    for (size_t i = 0; i < track->stored.channel_count; i++) {
        if (track->kinds[i] == CHANNEL_TRIGGER) {
            triggers->channels[triggers->count++] = i;
        }
    }
    triggers->latest = NEW(Cell, triggers->count);
}

/* Only whole numbers are codes, and what a channel has at the start is its idle value. */
void triggers_take_row(TriggerChannels *triggers, const Track *track, const void *row, Event when,
                       Events *events) {
    const Signal *stored = &track->stored;
    for (size_t i = 0; i < triggers->count; i++) {
        const size_t channel = triggers->channels[i];
        double value;
        samples_to_doubles(stored->type, (const char *)row + channel * sample_size(stored->type), 1,
                           &value);
        if (marker_fires(&triggers->latest[i], value == floor(value) ? value : CELL_MISSING) &&
            triggers->begun) {
            when.label = value;
            when.source = stored->channels[channel].name;
            events_add(events, when);
        }
    }
    triggers->begun = true;
}

void triggers_free(TriggerChannels *triggers) {
    free(triggers->channels);
    free(triggers->latest);
}
