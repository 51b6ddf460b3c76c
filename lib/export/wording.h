/* Names and histories, as files hold them. */
#pragma once

#include "base/dictionary.h"
#include "stream/frame.h"

/* `name`, or name_2, name_3... where that is among `taken`, to which the result is added. */
const char *unique_name(Dictionary *taken, const char *name);

/* The stream called `name` from the same source: "A.events" for "A.signal". */
const char *companion_name(const char *stream, const char *name);
/* In UTF-8 text. */
size_t letter_count(const char *text);

/* Adds the commands that made a stream, as lines for a shell, and then peck's version. */
void history_lines(const Opening *history, Names *lines);
