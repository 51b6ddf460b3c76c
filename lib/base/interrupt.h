/* Ctrl-C and termination. The first SIGINT only sets a flag, so that a pipeline can wind down in
 * order. A second one, SIGTERM or SIGHUP removes unfinished files and ends the process. */
#pragma once

#include <stdbool.h>

/* Also ignores SIGPIPE and SIGXFSZ, so that both arrive as errors from write(). */
void interrupt_watch(void);
bool interrupt_requested(void);

/* A file to remove if the process is ended early. `path` must live until it is forgotten. */
void interrupt_remember_file(const char *path);
void interrupt_forget_file(const char *path);
void interrupt_remove_files(void);
