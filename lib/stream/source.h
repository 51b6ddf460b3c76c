/* Drives a program that makes a stream. */
#pragma once

#include "stream/stage.h"

typedef struct {
    Usage usage;
    const Option *common_options; /* optional: a further table, listed after the program's own */
    const char *main;             /* its main output, unless setup names another */
    /* Optional: checks the options and opens what is to be read, before any output. */
    bool (*setup)(Stage *stage, Error *err);
    /* Puts frames until it is done. After Ctrl-C a put fails, unless the source is live: that
     * watches interrupt_requested and returns normally. */
    bool (*run)(Stage *stage, Error *err);
} Source;

/* Both return the exit status. */
int source_main(const Source *source, int argc, char **argv);
/* For a program whose first argument picks a source: each is named "PROGRAM WORD". */
int source_choose_main(const Usage *program, const Source *const *sources, size_t count, int argc,
                       char **argv);
