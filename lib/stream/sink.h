/* Drives a program that ends a pipeline. It gets -i, and declares its own -o. */
#pragma once

#include "stream/stage.h"

typedef struct {
    Usage usage;
    /* Optional: checks the options, before any input is read. */
    bool (*setup)(Stage *stage, Error *err);
    /* Every frame, from OPEN to CLOSE. To decode a ROWS frame, call inlet_rows on stage->inlet. */
    bool (*flow)(Stage *stage, const Frame *frame, Error *err);
    /* Optional: the input has gone idle, so what is buffered should be written. */
    bool (*idle)(Stage *stage, Error *err);

} Sink;

/* Returns the exit status. */
int sink_main(const Sink *sink, int argc, char **argv);
