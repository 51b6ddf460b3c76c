/* Recordings that are several files. */
#pragma once

#include "base/memory.h"
#include "formats/input.h"

/* Whether the last name of the path matches a shell pattern, in any letter case. */
bool member_is_named(const char *path, const char *pattern);
/* The files under a folder whose names match the shell pattern in any case, in natural order.
 * Hidden ones are left out. */
CHECKED bool members_list(const char *folder, const char *pattern, Names *paths, Error *err);

/* Fails unless a header is a file with a name, beside which the other members can be found. */
CHECKED bool header_check_named(const Input *input, Error *err);
/* Brings the whole of a text header into hand. */
CHECKED bool header_fill(Input *input, Error *err);
