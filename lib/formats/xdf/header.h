/* The XML that describes a stream of an XDF file, through Expat, which is loaded on first use.
 * What it says of people and machines is not kept. */
#pragma once

#include "formats/elements.h"
#include "formats/track.h"

typedef struct {
    Channel channel;
    const char *type; /* its own, or else that of the stream */
} XdfChannel;

typedef struct {
    const char *name;
    const char *type; /* such as EEG or Markers */
    double rate;      /* nominal; 0 for a stream of irregular samples */
    bool is_text;     /* its values are strings, and not of `element` */
    Element element;
    size_t channel_count;
    XdfChannel *channels; /* owned, even after a failure */
} XdfHeader;

CHECKED bool xdf_header_parse(XdfHeader *header, const unsigned char *xml, size_t size, Error *err);
