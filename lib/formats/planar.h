/* Samples that are stored a channel at a time, turned into rows. */
#pragma once

#include <stddef.h>

/* Writes `count` rows, taking column c from the little-endian samples at planes[c]. Samples of 3
 * bytes become int32; those of 2, 4 or 8 keep their size. */
void planar_to_rows(const unsigned char *const *planes, size_t channel_count, size_t count,
                    size_t sample_bytes, void *rows);
