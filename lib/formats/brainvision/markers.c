#include "formats/brainvision/markers.h"

#include "formats/fields.h"
#include "formats/store.h"

#include <strings.h>
#include <time.h>

enum { AT_TYPE, AT_DESCRIPTION, AT_POSITION, AT_SIZE, AT_CHANNEL, AT_DATE };

/* Within a field, \1 stands for a comma. */
const char *brainvision_text(const Settings *file, const char *value, size_t index) {
    const TextPart part = value_part(value, ",", index);
    OWNED unsigned char *text = NEW(unsigned char, part.size + 1);
    size_t size = 0;
    for (size_t i = 0; i < part.size; i++) {
        const bool comma = part.text[i] == '\\' && part.text[i + 1] == '1';
        text[size++] = comma ? ',' : (unsigned char)part.text[i];
        i += comma;
    }
    const bool unicode = strcasecmp(settings_text(file, "Common Infos/Codepage"), "UTF-8") == 0;
    return field_text_in(unicode ? "UTF-8" : "WINDOWS-1252", text, size);
}

/* NULL for a setting that is no marker. */
static const char *marker_at(const Settings *markers, size_t index) {
    static const char prefix[] = "marker infos/mk";
    const bool is_marker = strncmp(markers->keys.entries[index].key, prefix, strlen(prefix)) == 0;
    return is_marker ? markers->values[index] : NULL;
}

static double number_at(const char *marker, size_t index) {
    return text_part_number(value_part(marker, ",", index));
}

static bool has_type(const char *marker, const char *type) {
    const TextPart own = value_part(marker, ",", AT_TYPE);
    return own.size == strlen(type) && strncasecmp(own.text, type, own.size) == 0;
}

/* A date such as 20200131140500123456 in microseconds, which a double holds exactly; or NAN. */
static double date_of(const char *marker) {
    enum { DIGITS = 20 };
    const TextPart text = value_part(marker, ",", AT_DATE);
    struct tm date = {0};
    const char *rest = text.size == DIGITS ? strptime(text.text, "%Y%m%d%H%M%S", &date) : NULL;
    if (rest == NULL) {
        return NAN;
    }
    return 1e6 * (double)timegm(&date) +
           text_part_number((TextPart){rest, (size_t)(text.text + DIGITS - rest)});
}

/* A segment without a date, or with one before the end of the last, follows on from that. */
static void place_segments(Track *track, const Settings *markers, size_t row_count, bool dated) {
    Store *store = track->store;
    double origin = 0;
    double zero = NAN; /* the date of time 0 */
    for (size_t i = 0; i < markers->keys.count; i++) {
        const char *marker = marker_at(markers, i);
        const double row = marker != NULL && has_type(marker, "New Segment")
                               ? number_at(marker, AT_POSITION) - 1
                               : NAN;
        if (!(row >= (double)store->row_count && row < (double)row_count)) {
            continue;
        }
        store_add_stretch(store, (size_t)row - store->row_count, origin, false);
        const double date = dated ? date_of(marker) : NAN;
        origin = fmax(track_extent_in_time(track).to, row > 0 ? (date - zero) / 1e6 : 0);
        zero = isnan(date) ? zero : date - 1e6 * origin;
    }
    store_add_stretch(store, row_count - store->row_count, origin, false);
}

static void add_event(Recording *recording, const Settings *markers, const char *marker) {
    const Track *track = recording->tracks;
    const char *type = brainvision_text(markers, marker, AT_TYPE);
    const char *description = brainvision_text(markers, marker, AT_DESCRIPTION);
    const double row = number_at(marker, AT_POSITION) - 1;
    const double size = number_at(marker, AT_SIZE);
    if (isnan(row)) {
        input_warn(recording->reader.input, "some markers have no position, and are left out");
        return;
    }
    if (row <= 0 && has_type(marker, "New Segment")) {
        return;
    }
    const double time = track_row_time(track, row).time;
    events_add(&recording->events,
               (Event){.clock = 1,
                       .time = time,
                       .label = cell_of_text(description[0] != '\0' ? description : type),
                       .duration = size > 1 ? size / track->stored.rate : 0,
                       .source = type});
    /* Channels count from 1, and 0 stands for all of them. */
    const size_t channel = rows_from_number(number_at(marker, AT_CHANNEL));
    if (has_type(marker, "Bad Interval") && size >= 1 && channel <= track->stored.channel_count) {
        const double end = track_row_time(track, row + size - 1).time + 1 / track->stored.rate;
        invalid_times_add(&recording->invalid, (Interval){time, end},
                          channel > 0 ? (int32_t)channel - 1 : EVERY_CHANNEL);
    }
}

void brainvision_apply_markers(Recording *recording, const Settings *markers, size_t row_count,
                               bool dated) {
    place_segments(recording->tracks, markers, row_count, dated);
    for (size_t i = 0; i < markers->keys.count; i++) {
        if (marker_at(markers, i) != NULL) {
            add_event(recording, markers, marker_at(markers, i));
        }
    }
}
