/* Reads a file while another program writes it. */
#pragma once

#include "formats/input.h"

/* As input_open, for a live input. It waits for a file to appear, and at the file's end, for more.
 * The writer may also save the whole file anew, as long as it only adds to it. */
CHECKED Input *input_follow(const char *path, Outlet *const *outlet, Error *err);

/* For a format that reads at offsets of its own. The first brings input->size up to date, until
 * Ctrl-C sets input->stopped. The second waits until the file may have changed. */
CHECKED bool growth_measure(Input *input, Error *err);
CHECKED bool growth_wait(const Input *input, Error *err);
