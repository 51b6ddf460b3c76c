#include "formats/live/plugin_message.h"

#include "base/json.h"
#include "base/memory.h"
#include "formats/fields.h"

enum { PART_HEADER = 1, PART_PAYLOAD = 2, EVENT_TYPE_TTL = 3 };

static bool read_count(const json_t *object, const char *key, int64_t *count, Error *err) {
    const double number = json_number(object, key);
    if (!(number >= 0 && number < 0x1p53)) {
        return FAIL(err, "a message has no %s", key);
    }
    *count = (int64_t)number;
    return true;
}

static bool read_samples(const json_t *content, const Publication *publication,
                         PluginMessage *message, Error *err) {
    int64_t count;
    if (!read_count(content, "channel_num", &message->channel, err) ||
        !read_count(content, "num_samples", &count, err)) {
        return false;
    }
    message->kind = count > 0 ? PLUGIN_SAMPLES : PLUGIN_OTHER;
    message->channel_name = json_text(content, "channel_name");
    message->rate = json_number(content, "sample_rate");
    message->count = (size_t)count;
    message->samples = publication->parts[PART_PAYLOAD];
    if (message->count * sizeof(float) != publication->sizes[PART_PAYLOAD]) {
        return FAIL(err, "a message promises %zu samples, and has %zu bytes", message->count,
                    publication->sizes[PART_PAYLOAD]);
    }
    return message->rate > 0 || FAIL(err, "a message has no sample_rate");
}

static bool read_ttl(const Publication *publication, PluginMessage *message, Error *err) {
    enum { AT_LINE, AT_STATE, AT_WORD, NEEDED_BYTES = AT_WORD + sizeof(uint64_t) };
    const unsigned char *payload = publication->parts[PART_PAYLOAD];
    if (publication->sizes[PART_PAYLOAD] < NEEDED_BYTES) {
        return FAIL(err, "a TTL event has no line, state and word");
    }
    message->kind = PLUGIN_TTL;
    message->edge = (payload[AT_LINE] + 1) * (payload[AT_STATE] != 0 ? 1 : -1);
    message->word = field_u32(payload + AT_WORD);
    return true;
}

/* The plugin counts in an int, which turns negative after 2^31 messages. */
static bool read_number(const json_t *header, uint32_t *number, Error *err) {
    const double given = json_number(header, "message_num");
    if (!(fabs(given) < 0x1p53)) {
        return FAIL(err, "a message has no message_num");
    }
    *number = (uint32_t)(int64_t)given;
    return true;
}

bool plugin_message_read(const Publication *publication, PluginMessage *message, Error *err) {
    *message = (PluginMessage){0};
    OWNED_BY(json_release)
    json_t *header =
        json_parse(publication->parts[PART_HEADER], publication->sizes[PART_HEADER], err);
    if (header == NULL || !read_number(header, &message->number, err)) {
        return FAIL_WITHIN(err, "it is not the ZMQ Interface plugin, 0.3 or later");
    }
    const json_t *content = json_member(header, "content");
    const char *type = json_text(header, "type");
    const bool data = strcmp(type, "data") == 0;
    if (!data && (strcmp(type, "event") != 0 || json_number(content, "type") != EVENT_TYPE_TTL)) {
        return true;
    }
    message->stream = json_text(content, "stream");
    message->node = fmax(json_number(content, "source_node"), 0);
    return read_count(content, "sample_num", &message->sample, err) &&
           (data ? read_samples(content, publication, message, err)
                 : read_ttl(publication, message, err));
}
