/* The life that filters, sources and sinks share: options, signals, opening, errors and exit. */
#pragma once

#include "stream/stage.h"

typedef struct {
    const Usage *usage;
    const Option *common_options; /* those of its kind, which point into the Stage */
    bool reads;                   /* offers -i */
    bool writes;                  /* offers -o */
    bool (*run)(Stage *stage, const void *steps, Error *err);
    const void *steps;
} Program;

/* Returns the exit status. */
int program_main(const Program *program, Stage *stage, int argc, char **argv);

/* Opens the input, and reads its opening frame. */
CHECKED bool program_open_input(Stage *stage, Frame *opening, Error *err);
/* Opens the output with stage->opening, after adding this stage to it. */
CHECKED bool program_open_output(Stage *stage, Error *err);
