#include "table/event_time.h"

#include <ctype.h>
#include <strings.h>

static const char *const MOMENTS[] = {"time", "onset", NULL};

TimeKind time_kind(const char *name) {
    static const char *const samples[] = {"time", "times", "seconds", "secs", NULL};
    const char *underscore = strrchr(name, '_');
    if (name_among(name, MOMENTS)) {
        return TIME_OF_ROW;
    }
    if (underscore != NULL && name_among(underscore + 1, MOMENTS)) {
        const bool duration =
            strcasestr(name, "response_time") != NULL || strcasestr(name, "reaction") != NULL;
        return duration ? TIME_NONE : TIME_OF_EVENT;
    }
    if (strcasestr(name, "stamp") != NULL ||
        strncasecmp(name, "datetime", strlen("datetime")) == 0) {
        return TIME_OF_COMPUTER;
    }
    for (const char *const *word = samples; *word != NULL; word++) {
        const size_t size = strlen(*word);
        if (strncasecmp(name, *word, size) == 0 && !isalpha((unsigned char)name[size])) {
            return TIME_OF_SAMPLE;
        }
    }
    return strcasecmp(name, "t") == 0 ? TIME_OF_SAMPLE : TIME_NONE;
}

bool column_holds_times(const char *name) {
    const TimeKind kind = time_kind(name);
    return kind == TIME_OF_ROW || kind == TIME_OF_EVENT;
}

const char *event_time_name(const Table *events) {
    for (const char *const *name = MOMENTS; *name != NULL; name++) {
        if (table_has(events, *name, NULL)) {
            return *name;
        }
    }
    return MOMENTS[0];
}
