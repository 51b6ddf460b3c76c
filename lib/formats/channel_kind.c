#include "formats/channel_kind.h"

#include "base/text.h"

#include <ctype.h>
#include <string.h>

/* The length of the word that starts here. AccX is two words, and so is A1_AUX1. */
static size_t word_size(const char *text) {
    size_t size = 0;
    while (isalpha((unsigned char)text[size]) &&
           !(size > 0 && islower((unsigned char)text[size - 1]) &&
             isupper((unsigned char)text[size]))) {
        size++;
    }
    return size;
}

/* ACC and Temp are also parts of the brain, so an accelerometer needs its axis. */
static bool is_accelerometer(const char *word) {
    if (strncasecmp(word, "acc", strlen("acc")) != 0) {
        return false;
    }
    const char *axis = word + strlen("acc");
    axis += strspn(axis, " _-.");
    return axis[0] != '\0' && strchr("xyzXYZ", axis[0]) != NULL && !isalpha((unsigned char)axis[1]);
}

static bool names_sensor(const char *name) {
    static const char *const anywhere[] = {"eog", "ecg", "ekg", "emg", NULL};
    static const char *const words[] = {
        "accel", "accelerometer", "adc",       "ainp",   "dtrig",  "aux",     "eda",  "gaze",
        "gsr",   "gyro",          "gyroscope", "misc",   "ppg",    "pupil",   "resp", "respiration",
        "sync",  "temperature",   "ttl",       "marker", "status", "trigger", NULL};
    for (const char *const *part = anywhere; *part != NULL; part++) {
        if (strcasestr(name, *part) != NULL) {
            return true;
        }
    }
    for (size_t size; *name != '\0'; name += size > 0 ? size : 1) {
        size = word_size(name);
        if (size > 0 && (name_among(intern_bytes(name, size), words) || is_accelerometer(name))) {
            return true;
        }
    }
    return false;
}

static bool names_trigger(const char *name) {
    static const char *const words[] = {"marker", "markers", "status",   "trg",
                                        "trig",   "trigger", "triggers", NULL};
    const size_t size = strcspn(name, " _0123456789");
    return name[size + strspn(name + size, " _0123456789")] == '\0' &&
           name_among(intern_bytes(name, size), words);
}

bool type_is_trigger(const char *type) {
    static const char *const words[] = {"event", "events", "stim", NULL};
    return names_trigger(type) || name_among(type, words);
}

ChannelKind channel_kind(const Channel *channel, const char *type) {
    static const char *const neural[] = {"dbs", "ecog", "eeg", "ieeg", "lfp", "meg", "seeg", NULL};
    if (channel->auxiliary) {
        return CHANNEL_AUXILIARY;
    }
    if (names_trigger(channel->name) || type_is_trigger(type)) {
        return CHANNEL_TRIGGER;
    }
    if (names_sensor(channel->name) || names_sensor(type) || strcasecmp(type, "acc") == 0 ||
        strcasecmp(channel->name, "stim") == 0) {
        return CHANNEL_SENSOR;
    }
    const bool electrode =
        type[0] != '\0' ? name_among(type, neural) : strcmp(channel->unit, "uV") == 0;
    return electrode ? CHANNEL_ELECTRODE : CHANNEL_UNCERTAIN;
}
