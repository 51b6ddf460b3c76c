#include "formats/xdf/header.h"

#include "base/buffer.h"
#include "base/limits.h"
#include "base/memory.h"
#include "formats/fields.h"

#include <expat.h>

typedef struct {
    XdfHeader *header;
    Buffer path; /* of the open elements, as /info/name */
    Buffer text; /* since the latest tag */
    const char *format;
    double channel_count;
    XdfChannel channel; /* the one being described */
    size_t described;
    size_t capacity;
} Walk;

static const XdfChannel undescribed = {{.name = "", .unit = "", .gain = 1}, ""};

static void add_channel(Walk *walk) {
    RESERVE(walk->header->channels, walk->capacity, walk->described + 1);
    walk->header->channels[walk->described++] = walk->channel;
    walk->channel = undescribed;
}

static void start_element(void *context, const char *name, const char **attributes) {
    Walk *walk = context;
    (void)attributes;
    buffer_printf(&walk->path, "/%s", name);
    walk->text.size = 0;
}

static void add_text(void *context, const char *text, int size) {
    buffer_add(&((Walk *)context)->text, text, (size_t)size);
}

static const char *text_of(Walk *walk) {
    const char *text = buffer_text(&walk->text);
    return field_line((const unsigned char *)text, walk->text.size);
}

static double number_of(Walk *walk) {
    const char *text = text_of(walk);
    double value;
    return number_parse(text, strlen(text), &value) ? value : NAN;
}

static void end_channel_element(Walk *walk, const char *path) {
    if (path[0] == '\0') {
        add_channel(walk);
    } else if (strcmp(path, "/label") == 0) {
        walk->channel.channel.name = text_of(walk);
    } else if (strcmp(path, "/unit") == 0) {
        walk->channel.channel.unit = text_of(walk);
    } else if (strcmp(path, "/type") == 0) {
        walk->channel.type = text_of(walk);
    }
}

static void end_element(void *context, const char *name) {
    static const char channel[] = "/info/desc/channels/channel";
    Walk *walk = context;
    const char *path = buffer_text(&walk->path);
    if (strcmp(path, "/info/name") == 0) {
        walk->header->name = text_of(walk);
    } else if (strcmp(path, "/info/type") == 0) {
        walk->header->type = text_of(walk);
    } else if (strcmp(path, "/info/channel_format") == 0) {
        walk->format = text_of(walk);
    } else if (strcmp(path, "/info/channel_count") == 0) {
        walk->channel_count = number_of(walk);
    } else if (strcmp(path, "/info/nominal_srate") == 0) {
        walk->header->rate = number_of(walk);
    } else if (strncmp(path, channel, strlen(channel)) == 0) {
        end_channel_element(walk, path + strlen(channel));
    }
    walk->path.size -= 1 + strlen(name);
}

static bool take_format(XdfHeader *header, const char *format) {
    static const struct {
        const char *name;
        Element element;
    } known[] = {{"int8", {1, ELEMENT_SIGNED, false}},   {"int16", {2, ELEMENT_SIGNED, false}},
                 {"int32", {4, ELEMENT_SIGNED, false}},  {"int64", {8, ELEMENT_SIGNED, false}},
                 {"float32", {4, ELEMENT_FLOAT, false}}, {"double64", {8, ELEMENT_FLOAT, false}}};
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (strcmp(format, known[i].name) == 0) {
            header->element = known[i].element;
        }
    }
    header->is_text = strcmp(format, "string") == 0;
    return header->is_text || header->element.size > 0;
}

bool xdf_header_parse(XdfHeader *header, const unsigned char *xml, size_t size, Error *err) {
    XML_Parser parser = XML_ParserCreate(NULL);
    if (parser == NULL) {
        memory_exhausted();
    }
    *header = (XdfHeader){.name = "", .type = ""};
    Walk walk = {.header = header, .format = "", .channel = undescribed};
    XML_SetUserData(parser, &walk);
    XML_SetElementHandler(parser, start_element, end_element);
    XML_SetCharacterDataHandler(parser, add_text);
    const bool parsed = XML_Parse(parser, (const char *)xml, (int)size, true) == XML_STATUS_OK;
    XML_ParserFree(parser);
    buffer_free(&walk.path);
    buffer_free(&walk.text);
    if (!parsed) {
        return FAIL(err, "the header of a stream is not well-formed XML");
    }
    if (!take_format(header, walk.format) || !(header->rate >= 0) ||
        !(walk.channel_count >= 1 && walk.channel_count <= MAX_CHANNELS)) {
        return FAIL(err, "stream '%s' lacks a sound channel_format, channel_count or nominal_srate",
                    header->name);
    }
    header->channel_count = (size_t)walk.channel_count;
    while (walk.described < header->channel_count) {
        add_channel(&walk);
    }
    for (XdfChannel *channel = header->channels; channel < header->channels + header->channel_count;
         channel++) {
        channel->type = channel->type[0] != '\0' ? channel->type : header->type;
    }
    return true;
}
