#include "formats/spikeglx/meta.h"

#include "base/limits.h"
#include "formats/members.h"
#include "formats/settings.h"

#include <time.h>

enum { MOST_GROUPS = 4 };

/* A device's channels come in groups, of which the analog ones are first. */
typedef struct {
    const char *type;
    const char *prefix; /* of its keys */
    const char *counts; /* the end of the two keys that count each group's channels */
    const char *groups[MOST_GROUPS];
    size_t analog_groups;
    size_t neural_groups;
} DeviceKind;

static const DeviceKind probe = {"imec", "im", "ApLfSy", {"AP", "LF", "SY"}, 2, 2};
static const DeviceKind card = {"nidq", "ni", "MnMaXaDw", {"MN", "MA", "XA", "XD"}, 3, 1};
static const DeviceKind box = {"obx", "ob", "XaDwSy", {"XA", "XD", "SY"}, 1, 0};

static double number_or(const Settings *settings, const char *key, double otherwise) {
    const double number = settings_number(settings, key);
    return isnan(number) ? otherwise : number;
}

/* `stage` is "acq" for the channels that were acquired, and "sns" for those that were saved. */
static size_t group_size(const Settings *settings, const DeviceKind *device, const char *stage,
                         size_t group) {
    const char *counts = settings_text(settings, intern_format("%s%s", stage, device->counts));
    return size_min(rows_from_number(text_part_number(value_part(counts, ",", group))),
                    MAX_CHANNELS);
}

static bool is_early_neuropixels_2(const Settings *settings) {
    const double type = settings_number(settings, "imDatPrb_type");
    return type == 21 || type == 24;
}

/* Probes with an LF band have both gains in the table: in each channel's entry or, on the
 * switchable high-density probe, in the first. */
static double probe_gain(const Settings *settings, size_t group, size_t index) {
    enum { SWITCHABLE = 1110, AT_AP_GAIN = 3, EARLY_GAIN = 80 };
    if (group_size(settings, &probe, "acq", 1) == 0) {
        return number_or(settings, "imChan0apGain",
                         is_early_neuropixels_2(settings) ? EARLY_GAIN : NAN);
    }
    const bool switchable = settings_number(settings, "imDatPrb_type") == SWITCHABLE;
    const TextPart entry =
        value_part(settings_text(settings, "~imroTbl"), "(", switchable ? 1 : index + 2);
    return text_part_number(value_part(entry.text, " ,)", AT_AP_GAIN + group));
}

static double volts_per_count(const Settings *settings, const DeviceKind *device, size_t group,
                              size_t index) {
    double full_scale = 32768;
    double gain = 1;
    if (device == &probe) {
        full_scale = is_early_neuropixels_2(settings) ? 8192 : 512;
        gain = probe_gain(settings, group, index);
    } else if (device->groups[group][0] == 'M') {
        gain = settings_number(settings, intern_format("ni%sGain", device->groups[group]));
    }
    return settings_number(settings, intern_format("%sAiRangeMax", device->prefix)) /
           number_or(settings, intern_format("%sMaxInt", device->prefix), full_scale) / gain;
}

/* The numbers of the saved channels among those acquired, from a list such as 0:9,12,384. */
static size_t list_saved(const Settings *settings, const DeviceKind *device, size_t *numbers) {
    const char *list = settings_text(settings, "snsSaveChanSubset");
    size_t count = 0;
    if (strcmp(list, "all") == 0 || strcmp(list, "*") == 0) {
        for (size_t group = 0, first = 0; group < MOST_GROUPS; group++) {
            const size_t saved = group_size(settings, device, "sns", group);
            for (size_t i = 0; i < saved && count < MAX_CHANNELS; i++) {
                numbers[count++] = first + i;
            }
            first += group_size(settings, device, "acq", group);
        }
        return count;
    }
    for (; *list != '\0'; list = value_part(list, ",", 1).text) {
        const TextPart first = value_part(list, ":,", 0);
        const TextPart last = value_part(list, ":,", first.text[first.size] == ':');
        for (size_t number = rows_from_number(text_part_number(first));
             (double)number <= text_part_number(last) && count < MAX_CHANNELS; number++) {
            numbers[count++] = number;
        }
    }
    return count;
}

/* A card has its pulses where the user wired them, and the others on line 6 of their first SY. */
static void note_sync(Meta *meta, const Settings *settings, const Channel *channel, size_t number) {
    enum { SYNC_LINE = 6, WORD_LINES = 16 };
    const size_t place = rows_from_number(settings_number(settings, "syncNiChan"));
    const double type = settings_number(settings, "syncNiChanType");
    SyncInput sync = {true, meta->track.stored.channel_count,
                      .period = number_or(settings, "syncSourcePeriod", 1)};
    if (strcmp(channel->name, "SY0") == 0) {
        sync.mask = 1U << SYNC_LINE;
    } else if (type == 0 && channel->name == intern_format("XD%zu", place / WORD_LINES)) {
        sync.mask = (uint16_t)(1U << place % WORD_LINES);
    } else if (type == 1 && number == place) {
        sync.threshold = settings_number(settings, "syncNiThresh") / channel->gain;
    } else {
        return;
    }
    meta->sync = sync;
}

static bool add_channel(Meta *meta, const Settings *settings, const DeviceKind *device,
                        size_t number, Error *err) {
    size_t group = 0;
    size_t index = number;
    for (; group < MOST_GROUPS && index >= group_size(settings, device, "acq", group); group++) {
        index -= group_size(settings, device, "acq", group);
    }
    if (group == MOST_GROUPS || device->groups[group] == NULL) {
        return FAIL(err, "%s: saved channel %zu is not among those of acq%s", settings->name,
                    number, device->counts);
    }
    const bool analog = group < device->analog_groups;
    const Channel channel = {.name = intern_format("%s%zu", device->groups[group], index),
                             .unit = analog ? "V" : "counts",
                             .gain = analog ? volts_per_count(settings, device, group, index) : 1,
                             .auxiliary = group >= device->neural_groups};
    if (!isfinite(channel.gain) || channel.gain <= 0) {
        return FAIL(err, "%s does not give the range and gain of %s", settings->name, channel.name);
    }
    note_sync(meta, settings, &channel, number);
    track_add_channel(&meta->track, channel);
    meta->word_count += !analog;
    return true;
}

static bool read_device(Meta *meta, const Settings *settings, const DeviceKind *device,
                        Error *err) {
    Signal *stored = &meta->track.stored;
    OWNED size_t *numbers = NEW(size_t, MAX_CHANNELS);
    const size_t count = list_saved(settings, device, numbers);
    if (count == 0 || (double)count != settings_number(settings, "nSavedChans")) {
        return FAIL(err, "%s: nSavedChans is not the number in snsSaveChanSubset", settings->name);
    }
    for (size_t i = 0; i < count; i++) {
        if (!add_channel(meta, settings, device, numbers[i], err)) {
            return false;
        }
    }
    stored->type = SAMPLE_INT16;
    meta->is_probe = device == &probe;
    meta->first_sample = rows_from_number(settings_number(settings, "firstSample"));
    meta->byte_count = rows_from_number(settings_number(settings, "fileSizeBytes"));
    meta->row_count = meta->byte_count / signal_row_size(stored);
    if (!settings_positive(settings, intern_format("%sSampRate", device->prefix), &stored->rate,
                           err)) {
        return false;
    }
    struct tm created = {0};
    const bool dated =
        strptime(settings_text(settings, "fileCreateTime"), "%Y-%m-%dT%H:%M:%S", &created) != NULL;
    meta->run_start =
        dated ? (double)timegm(&created) - (double)meta->first_sample / stored->rate : NAN;
    return true;
}

bool meta_read(Meta *meta, const char *path, Error *err) {
    static const DeviceKind *const devices[] = {&probe, &card, &box};
    OWNED_INPUT Input *input = input_open(path, NULL, err);
    OWNED_BY(settings_free) Settings settings = {0};
    if (input == NULL || !settings_read(&settings, input, err)) {
        return false;
    }
    for (size_t i = 0; i < COUNT_OF(devices); i++) {
        if (strcmp(settings_text(&settings, "typeThis"), devices[i]->type) == 0) {
            return read_device(meta, &settings, devices[i], err);
        }
    }
    return FAIL(err, "%s: typeThis should be imec, nidq or obx", path);
}

void meta_free(Meta *meta) {
    track_free(&meta->track);
}
