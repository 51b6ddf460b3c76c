#include "formats/spikeglx/lines.h"

#include "base/memory.h"
#include "formats/array_store.h"
#include "formats/fields.h"

/* Brings some of these rows of the stretch into hand, and lowers `count` to their number. */
static bool read_rows(Lines *lines, const Stretch *stretch, size_t row, size_t *count, Error *err) {
    const size_t row_size = signal_row_size(&lines->track->stored);
    *count = size_min(*count, BLOCK_BYTES / row_size);
    RESIZE(lines->rows, BLOCK_BYTES);
    return array_store_read(lines->track->store, stretch->first + row, count, lines->rows, err);
}

static void add_change(Recording *recording, Event event, uint16_t before, uint16_t after) {
    if (recording->reader.options.selection.words) {
        event.label = after;
        events_add(&recording->events, event);
        return;
    }
    for (unsigned changed = before ^ after; changed != 0; changed &= changed - 1) {
        const int bit = __builtin_ctz(changed);
        event.label = (after >> bit & 1) != 0 ? bit + 1 : -(bit + 1);
        events_add(&recording->events, event);
    }
}

static void search_word(Lines *lines, Recording *recording, size_t word, size_t count, bool first) {
    const Track *track = lines->track;
    const size_t channel = track->stored.channel_count - lines->word_count + word;
    const size_t row_size = signal_row_size(&track->stored);
    const unsigned char *sample = lines->rows + channel * sizeof(int16_t);
    const double origin = track->store->stretches[lines->stretch].origin;
    Event event = {.clock = 1};
    uint16_t latest = first ? field_u16(sample) : lines->words[word];
    for (size_t i = 0; i < count; i++, sample += row_size) {
        if (field_u16(sample) == latest) {
            continue;
        }
        if (event.source == NULL) {
            event.source =
                intern_format("%s.%s", track->name, track->stored.channels[channel].name);
        }
        event.time = origin + (double)(lines->row + i) / track->stored.rate;
        add_change(recording, event, latest, field_u16(sample));
        latest = field_u16(sample);
    }
    lines->words[word] = latest;
}

bool lines_find_events(Lines *lines, Recording *recording, double before, Error *err) {
    const Store *store = lines->track->store;
    const double rate = lines->track->stored.rate;
    const Interval time = selection_time(&recording->reader.options.selection);
    while (lines->word_count > 0 && lines->stretch < store->stretch_count) {
        const Stretch *stretch = &store->stretches[lines->stretch];
        const size_t end = size_min(stretch->count, rows_before(time.to - stretch->origin, rate));
        const size_t early = rows_before(time.from - stretch->origin, rate);
        const bool first = lines->row == 0;
        lines->row = first && early > 0 ? early - 1 : lines->row;
        if (lines->row >= end) {
            lines->stretch++;
            lines->row = 0;
            continue;
        }
        if (!first && stretch->origin + (double)lines->row / rate >= before) {
            return true;
        }
        size_t count = end - lines->row;
        if (!read_rows(lines, stretch, lines->row, &count, err)) {
            return false;
        }
        RESIZE(lines->words, lines->word_count);
        for (size_t word = 0; word < lines->word_count; word++) {
            search_word(lines, recording, word, count, first);
        }
        lines->row += count;
    }
    return true;
}

/* The first rise of the sync input in these rows of the stretch. `time` stays NAN without one. */
static bool find_rise(Lines *lines, const Stretch *stretch, size_t row, size_t end, double *time,
                      Error *err) {
    const SyncInput *sync = &lines->sync;
    const Signal *stored = &lines->track->stored;
    bool was_high = true;
    for (size_t count; row < end; row += count) {
        count = end - row;
        if (!read_rows(lines, stretch, row, &count, err)) {
            return false;
        }
        for (size_t i = 0; i < count; i++) {
            const size_t place = i * stored->channel_count + sync->channel;
            const int16_t value = field_i16(lines->rows + place * sizeof value);
            const bool high = sync->mask != 0 ? (value & sync->mask) != 0 : value > sync->threshold;
            if (high && !was_high) {
                *time = stretch->origin + (double)(row + i) / stored->rate;
                return true;
            }
            was_high = high;
        }
    }
    return true;
}

/* Within half a period of the pulses. NAN when there is none. */
static bool find_rise_near(Lines *lines, double near, double *time, Error *err) {
    const Store *store = lines->track->store;
    const double rate = lines->track->stored.rate;
    const double reach = lines->sync.period / 2 + 1 / rate;
    *time = NAN;
    for (size_t i = 0; i < store->stretch_count && isnan(*time) && !isnan(near); i++) {
        const Stretch *stretch = &store->stretches[i];
        const size_t first = rows_before(near - reach - stretch->origin, rate);
        const size_t end = rows_before(near + reach - stretch->origin, rate);
        if (!find_rise(lines, stretch, first, size_min(end, stretch->count), time, err)) {
            return false;
        }
    }
    return true;
}

/* The pulses all look alike, and clocks can drift apart by more than one of them. So they are
 * paired at growing distances, each time where the line through the earlier pairs predicts. */
bool lines_find_clock(Lines *lines, Lines *main, TimeMap *map, Error *err) {
    enum { GROWTH = 8 };
    const Interval own = track_extent_in_time(lines->track);
    const Interval other = track_extent_in_time(main->track);
    const double period = lines->sync.period;
    const double first = fmax(own.from, other.from) + period;
    const double last = fmin(own.to, other.to) - period;
    *map = (TimeMap){0};
    bool done = !lines->sync.saved || !main->sync.saved || !(period > 0 && first <= last);
    for (double distance = 0; !done;) {
        done = first + distance >= last;
        double here;
        double there;
        if (!find_rise_near(lines, fmin(first + distance, last), &here, err) ||
            !find_rise_near(main, map->slope > 0 ? time_map(*map, here) : here, &there, err)) {
            return false;
        }
        if (!isnan(there) && map->slope == 0) {
            *map = (TimeMap){here, there, 1};
        } else if (!isnan(there) && here > map->from) {
            map->slope = (there - map->to) / (here - map->from);
        }
        distance = GROWTH * (distance + period);
    }
    return true;
}

void lines_free(Lines *lines) {
    free(lines->words);
    free(lines->rows);
}
