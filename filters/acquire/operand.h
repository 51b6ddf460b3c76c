/* A source as the command line gives it: ADDRESS, or NAME=ADDRESS. */
#pragma once

#include "base/text.h"

typedef struct {
    const char *rig;     /* interned; "" when it has no name */
    const char *address; /* interned */
} Operand;

/* The caller frees the array. Files that are read with another of the same rig, such as the NEV of
 * an NSx, are left out, so that day1.* can be given. */
Operand *operands_parse(const Names *texts, size_t *count);

/* What a rig's stream is called in the output. Accepts NULL. */
const char *rig_stream_name(const char *rig, const char *stream);
