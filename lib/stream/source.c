#include "stream/source.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "stream/program.h"

#include <stdio.h>

static bool run(Stage *stage, const void *steps, Error *err) {
    const Source *source = steps;
    stage->opening.main = source->main;
    return (!source->setup || source->setup(stage, err)) &&
           (stage->answered || (program_open_output(stage, err) && source->run(stage, err)));
}

int source_main(const Source *source, int argc, char **argv) {
    Program program = {.usage = &source->usage,
                       .common_options = source->common_options,
                       .writes = true,
                       .run = run,
                       .steps = source};
    return program_main(&program, &(Stage){0}, argc, argv);
}

static const char *word_of(const Source *source) {
    return strchr(source->usage.name, ' ') + 1;
}

static bool refuse_late_word(Stage *stage, Error *err) {
    (void)stage;
    return FAIL_USAGE(err, "name the task first, before any option");
}

int source_choose_main(const Usage *program, const Source *const *sources, size_t count, int argc,
                       char **argv) {
    OWNED_BY(buffer_free) Buffer words = {0};
    for (size_t i = 0; i < count; i++) {
        if (argc > 1 && strcmp(argv[1], word_of(sources[i])) == 0) {
            return source_main(sources[i], argc - 1, argv + 1);
        }
        buffer_printf(&words, "%s%s", i > 0 ? "|" : "", word_of(sources[i]));
    }
    if (argc > 1 && strcmp(argv[1], "--help=mdoc") == 0) {
        int status = 0;
        for (size_t i = 0; i < count; i++) {
            printf(".Ss %s\n", sources[i]->usage.name);
            status |= source_main(sources[i], argc, argv);
        }
        return status;
    }
    /* What is left is a question or a mistake, which an option table answers like any other. */
    unsigned chosen;
    const Option options[] = {
        {NULL, buffer_text(&words), "the task; each has its own options and --help",
         .choice = &chosen, .required = true},
        {0},
    };
    Source chooser = {.usage = {program->name, program->summary, options, NULL},
                      .setup = refuse_late_word};
    char *first[] = {argv[0], argv[1], NULL};
    bool misnamed = argc > 1 && argv[1][0] != '-';
    return misnamed ? source_main(&chooser, 2, first) : source_main(&chooser, argc, argv);
}
