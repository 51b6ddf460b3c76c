/* Recordings that are several files: from a folder, or any member, to the header. */
#pragma once

#include "base/memory.h"
#include "formats/input.h"

/* The header of the recording that `path` holds or belongs to; otherwise `path` itself. For a
 * folder of SpikeGLX files, it is the first of theirs. */
CHECKED bool members_find_header(const char *path, const char **header, Error *err);

/* The files under a folder whose names match the shell pattern in any case, in natural order.
 * Hidden ones are left out. */
CHECKED bool members_list(const char *folder, const char *pattern, Names *paths, Error *err);

/* Fails unless a header is a file with a name, beside which the other members can be found. */
CHECKED bool header_check_named(const Input *input, Error *err);
/* Brings the whole of a text header into hand. */
CHECKED bool header_fill(Input *input, Error *err);
