/* Works out from the start of a text table how its fields are set apart and its numbers spelt. */
#pragma once

#include "formats/csv/splitter.h"

typedef struct {
    const char *text;
    size_t size;
    bool whole; /* nothing follows it */
} TextHead;

/* Also splits the head into the empty `sample`. A `separator` that is not NUL is taken as given. */
CHECKED bool dialect_find(TextHead head, char separator, Dialect *dialect, RecordSample *sample,
                          Error *err);
DecimalMark dialect_decimal(Dialect dialect, const RecordSample *sample);
