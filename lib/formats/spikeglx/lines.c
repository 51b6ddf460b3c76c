#include "formats/spikeglx/lines.h"

#include "base/memory.h"
#include "formats/array_store.h"
#include "formats/fields.h"

/* Brings some of these rows of the stretch into hand, and lowers `count` to their number. */
static bool read_rows(DigitalLines *lines, const Stretch *stretch, size_t row, size_t *count,
                      Error *err) {
    const size_t row_size = signal_row_size(&lines->track->stored);
    *count = size_min(*count, BLOCK_BYTES / row_size);
    RESIZE(lines->rows, BLOCK_BYTES);
    return array_store_read(lines->track->store, stretch->first + row, count, lines->rows, err);
}

static void search_word(DigitalLines *lines, Recording *recording, size_t word, size_t count,
                        bool first) {
    const Track *track = lines->track;
    const size_t channel = track->stored.channel_count - lines->word_count + word;
    const size_t row_size = signal_row_size(&track->stored);
    const unsigned char *sample = lines->rows + channel * sizeof(int16_t);
    const Stretch *stretch = &track->store->stretches[lines->stretch];
    Event event = {.clock = stretch->clock};
    uint16_t latest = first ? field_u16(sample) : lines->words[word];
    for (size_t i = 0; i < count; i++, sample += row_size) {
        if (field_u16(sample) == latest) {
            continue;
        }
        if (event.source == NULL) {
            event.source =
                intern_format("%s.%s", track->name, track->stored.channels[channel].name);
        }
        event.time = stretch->origin + (double)(lines->row + i) / track->stored.rate;
        events_add_edges(&recording->events, event, latest, field_u16(sample),
                         recording->reader.options.selection.words);
        latest = field_u16(sample);
    }
    lines->words[word] = latest;
}

bool lines_find_events(DigitalLines *lines, Recording *recording, Mark before, Error *err) {
    const Store *store = lines->track->store;
    const double rate = lines->track->stored.rate;
    const Interval time = selection_time(&recording->reader.options.selection);
    while (lines->stretch < store->stretch_count) {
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
        const Mark reached = {stretch->clock, stretch->origin + (double)lines->row / rate};
        if (!first && !mark_precedes(reached, before)) {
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
static bool find_rise(DigitalLines *lines, const Stretch *stretch, size_t row, size_t end,
                      double *time, Error *err) {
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
static bool find_rise_near(DigitalLines *lines, int64_t clock, double near, double *time,
                           Error *err) {
    const Store *store = lines->track->store;
    const double rate = lines->track->stored.rate;
    const double reach = lines->sync.period / 2 + 1 / rate;
    *time = NAN;
    for (size_t i = 0; i < store->stretch_count && isnan(*time) && !isnan(near); i++) {
        const Stretch *stretch = &store->stretches[i];
        const size_t first = rows_before(near - reach - stretch->origin, rate);
        const size_t end = rows_before(near + reach - stretch->origin, rate);
        if (stretch->clock == clock &&
            !find_rise(lines, stretch, first, size_min(end, stretch->count), time, err)) {
            return false;
        }
    }
    return true;
}

/* Empty, with its ends crossed, if the stream has nothing on that clock. */
static Interval time_on_clock(const Track *track, int64_t clock) {
    Interval time = {INFINITY, -INFINITY};
    for (size_t i = 0; i < track->store->stretch_count; i++) {
        const Stretch *stretch = &track->store->stretches[i];
        if (stretch->clock == clock) {
            time = (Interval){fmin(time.from, stretch->origin),
                              stretch_time(stretch, track->stored.rate).to};
        }
    }
    return time;
}

/* The pulses all look alike, and clocks can drift apart by more than one of them. So they are
 * paired at growing distances, each time where the line through the earlier pairs predicts. */
bool lines_find_clock(DigitalLines *lines, DigitalLines *main, int64_t clock, TimeMap *map,
                      Error *err) {
    enum { GROWTH = 8 };
    const Interval own = time_on_clock(lines->track, clock);
    const Interval other = time_on_clock(main->track, clock);
    const double period = lines->sync.period;
    const double first = fmax(own.from, other.from) + period;
    const double last = fmin(own.to, other.to) - period;
    *map = (TimeMap){0};
    bool done = !lines->sync.saved || !main->sync.saved || !(period > 0 && first <= last);
    for (double distance = 0; !done;) {
        done = first + distance >= last;
        double here;
        double there;
        if (!find_rise_near(lines, clock, fmin(first + distance, last), &here, err) ||
            !find_rise_near(main, clock, map->slope > 0 ? time_map(*map, here) : here, &there,
                            err)) {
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

void lines_free(DigitalLines *lines) {
    free(lines->words);
    free(lines->rows);
}
