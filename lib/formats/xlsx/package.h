/* The zip archive that a workbook is, and the XML of its parts, through libzip and Expat. */
#pragma once

#include "base/buffer.h"
#include "formats/input.h"

#include <expat.h>
#include <zip.h>

enum { MAX_WORKBOOK_BYTES = 1 << 30 }; /* unpacked */

/* Refuses one that unpacks past the limit. The input is regular, and stays open. */
CHECKED zip_t *package_open(const Input *input, Error *err);
bool package_has(zip_t *package, const char *part);
/* Whether a short word is among the part's bytes, which is quicker to learn than its XML. */
bool package_mentions(zip_t *package, const char *part, const char *word);

/* Names come without the prefix of their namespace. False stops the reading, with or without an
 * error. Either may be NULL. */
typedef struct {
    bool (*start)(void *context, const char *name, const char **attributes, Error *err);
    /* `text` is what has come since the latest tag. */
    bool (*end)(void *context, const char *name, const char *text, Error *err);
} XmlHandlers;

/* NULL when it is absent. */
const char *xml_attribute(const char **attributes, const char *name);

/* One part that is being read. Starts as {0}. */
typedef struct {
    const char *name;
    zip_file_t *file;
    XML_Parser parser;
    XmlHandlers handlers;
    void *context;
    Buffer text;
    size_t depth;
    uint64_t size;
    uint64_t done;
    uint64_t handled; /* how much was done when Expat last had something to tell */
    bool stopped;
    bool ended;
    Error *err;
} XmlPart;

/* The part must not move afterwards. */
CHECKED bool xml_part_open(XmlPart *part, zip_t *package, const char *name, XmlHandlers handlers,
                           void *context, Error *err);
/* Parses at most `size` more bytes, and sets `ended` after the last. */
CHECKED bool xml_part_read(XmlPart *part, size_t size, Error *err);
void xml_part_close(XmlPart *part);

/* All three steps. */
CHECKED bool xml_read_whole(zip_t *package, const char *name, XmlHandlers handlers, void *context,
                            Error *err);
