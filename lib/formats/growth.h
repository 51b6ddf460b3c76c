/* Reads a file while another program writes it. */
#pragma once

#include "formats/input.h"

/* Starts to watch the file that `input` has open. */
Growth *growth_new(const Input *input);
/* Accepts NULL. */
void growth_free(Growth *growth);

/* Waits for the bytes after those read so far. There are none only once the input has stopped.
 * The writer may also save the whole file anew, as long as it only adds to it. */
CHECKED bool growth_read(Input *input, void *bytes, size_t capacity, size_t *size, Error *err);

/* For a format that reads at offsets of its own. The first brings input->size up to date, until
 * Ctrl-C sets input->stopped. The second waits until the file may have changed. */
CHECKED bool growth_measure(Input *input, Error *err);
CHECKED bool growth_wait(const Input *input, Error *err);
