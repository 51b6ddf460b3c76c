/* Names and histories, as files hold them. */
#pragma once

#include "stream/frame.h"

/* The stream called `name` from the same source: "A.events" for "A.signal". */
const char *companion_name(const char *stream, const char *name);

/* Adds the commands that made a stream, as lines for a shell, and then peck's version. */
void history_lines(const Opening *history, Names *lines);
