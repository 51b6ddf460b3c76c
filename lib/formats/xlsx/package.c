#include "formats/xlsx/package.h"

#include "base/interrupt.h"
#include "base/limits.h"
#include "base/scalar.h"
#include "base/text.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { STEP_BYTES = 64 << 10, MOST_DEPTH = 64 };

static bool fits_limit(zip_t *package) {
    uint64_t room = MAX_WORKBOOK_BYTES;
    zip_stat_t part;
    for (zip_uint64_t i = 0; zip_stat_index(package, i, 0, &part) == 0; i++) {
        if (part.size > room) {
            return false;
        }
        room -= part.size;
    }
    return true;
}

zip_t *package_open(const Input *input, Error *err) {
    const int fd = fcntl(input->fd, F_DUPFD_CLOEXEC, 0);
    zip_t *package = zip_fdopen(fd, 0, NULL);
    if (package == NULL) {
        close(fd);
        error_set(err, ERROR_DATA, "it starts as a workbook does, but is damaged or cut short");
    } else if (!fits_limit(package)) {
        zip_discard(package);
        package = NULL;
        error_set(err, ERROR_DATA, "it unpacks to over the limit of %d GiB; save the sheet as CSV",
                  MAX_WORKBOOK_BYTES >> 30);
    }
    return package;
}

bool package_has(zip_t *package, const char *part) {
    return zip_name_locate(package, part, ZIP_FL_NOCASE) >= 0;
}

bool package_mentions(zip_t *package, const char *part, const char *word) {
    const size_t overlap = strlen(word);
    OWNED char *bytes = NEW(char, overlap + STEP_BYTES);
    zip_file_t *file = zip_fopen(package, part, ZIP_FL_NOCASE);
    bool found = file == NULL;
    for (zip_int64_t got, done = 0;
         !found && (got = zip_fread(file, bytes + overlap, STEP_BYTES)) > 0;) {
        done += got;
        found = memmem(bytes, overlap + (size_t)got, word, overlap) != NULL ||
                done > MAX_WORKBOOK_BYTES;
        memmove(bytes, bytes + got, overlap);
    }
    if (file != NULL) {
        zip_fclose(file);
    }
    return found;
}

static const char *without_prefix(const char *name) {
    const char *local = name;
    for (; *name != '\0'; name++) {
        local = *name == ':' ? name + 1 : local;
    }
    return local;
}

const char *xml_attribute(const char **attributes, const char *name) {
    for (; attributes[0] != NULL; attributes += 2) {
        const char *own = without_prefix(attributes[0]);
        if (own[0] == name[0] && strcmp(own, name) == 0) {
            return attributes[1];
        }
    }
    return NULL;
}

static void go_on_if(XmlPart *part, bool ok) {
    part->handled = part->done;
    if (!ok) {
        part->stopped = true;
        XML_StopParser(part->parser, false);
    }
}

static bool unlike_workbook(const XmlPart *part, const char *fault) {
    return FAIL(part->err, "its part %s %s", part->name, fault);
}

static void start_element(void *context, const char *name, const char **attributes) {
    XmlPart *part = context;
    part->text.size = 0;
    if (++part->depth > MOST_DEPTH) {
        go_on_if(part, unlike_workbook(part, "is nested too deeply"));
    } else if (!part->stopped) {
        go_on_if(part, part->handlers.start == NULL ||
                           part->handlers.start(part->context, without_prefix(name), attributes,
                                                part->err));
    }
}

static void end_element(void *context, const char *name) {
    XmlPart *part = context;
    if (!part->stopped) {
        go_on_if(part, part->handlers.end == NULL ||
                           part->handlers.end(part->context, without_prefix(name),
                                              buffer_text(&part->text), part->err));
    }
    part->depth--;
    part->text.size = 0;
}

static void add_text(void *context, const char *text, int size) {
    buffer_add(&((XmlPart *)context)->text, text, (size_t)size);
}

/* The standard forbids these, and their entities could unpack without bound. */
static void refuse_doctype(void *context, const char *name, const char *system, const char *public,
                           int has_subset) {
    (void)name, (void)system, (void)public, (void)has_subset;
    go_on_if(context, unlike_workbook(context, "has a DOCTYPE"));
}

bool xml_part_open(XmlPart *part, zip_t *package, const char *name, XmlHandlers handlers,
                   void *context, Error *err) {
    zip_stat_t entry;
    *part = (XmlPart){.name = intern(name), .handlers = handlers, .context = context};
    if (zip_stat(package, name, ZIP_FL_NOCASE, &entry) != 0 ||
        (part->file = zip_fopen_index(package, entry.index, 0)) == NULL) {
        return FAIL(err, "its part %s cannot be read: %s", name, zip_strerror(package));
    }
    part->size = entry.size;
    part->parser = XML_ParserCreate(NULL);
    if (part->parser == NULL) {
        memory_exhausted();
    }
    XML_SetUserData(part->parser, part);
    XML_SetElementHandler(part->parser, start_element, end_element);
    XML_SetCharacterDataHandler(part->parser, add_text);
    XML_SetStartDoctypeDeclHandler(part->parser, refuse_doctype);
    return true;
}

bool xml_part_read(XmlPart *part, size_t size, Error *err) {
    part->err = err;
    size = size_min(size, STEP_BYTES);
    void *room = XML_GetBuffer(part->parser, (int)size);
    if (room == NULL) {
        memory_exhausted();
    }
    const zip_int64_t got = zip_fread(part->file, room, size);
    part->done += got > 0 ? (uint64_t)got : 0;
    if (got < 0 || part->done > part->size) {
        return unlike_workbook(part, "is damaged");
    }
    part->ended = got == 0;
    if (XML_ParseBuffer(part->parser, (int)got, part->ended) != XML_STATUS_OK) {
        return !part->stopped && unlike_workbook(part, "is not well-formed XML");
    }
    if (part->done - part->handled > MAX_LABEL_BYTES) {
        return unlike_workbook(part, "has a tag or text of over 1 MiB");
    }
    return !interrupt_requested() || FAIL(err, "interrupted");
}

void xml_part_close(XmlPart *part) {
    if (part->file != NULL) {
        zip_fclose(part->file);
    }
    XML_ParserFree(part->parser);
    buffer_free(&part->text);
    *part = (XmlPart){0};
}

bool xml_read_whole(zip_t *package, const char *name, XmlHandlers handlers, void *context,
                    Error *err) {
    OWNED_BY(xml_part_close) XmlPart part = {0};
    bool ok = xml_part_open(&part, package, name, handlers, context, err);
    while (ok && !part.ended) {
        ok = xml_part_read(&part, STEP_BYTES, err);
    }
    return ok;
}
