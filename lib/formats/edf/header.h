/* The header of an EDF or BDF file, without the fields that name a patient. */
#pragma once

#include "formats/input.h"

typedef enum { EDF_SAMPLES, EDF_STATUS, EDF_ANNOTATIONS } EdfContent;

typedef struct {
    Channel channel;
    EdfContent content;
    size_t count;  /* samples in a record */
    size_t offset; /* bytes from the start of a record */
} EdfSignal;

typedef struct {
    size_t sample_bytes; /* 2 in EDF, 3 in BDF */
    bool discontinuous;  /* EDF+D */
    off_t first_record;
    size_t record_count; /* whole records in the file */
    size_t record_size;  /* bytes */
    double record_seconds;
    size_t signal_count;
    EdfSignal *signals; /* owned, even after a failure */
} EdfHeader;

CHECKED bool edf_header_read(EdfHeader *header, const Input *input, Error *err);
