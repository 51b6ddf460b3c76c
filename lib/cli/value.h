/* Reads the text of one option's value into its variable. */
#pragma once

#include "cli/option.h"

CHECKED bool option_store(const Option *option, const char *text, Error *err);

/* Splits NAME=VALUE at the first '='. Both parts are interned; `form` is for the message. */
CHECKED bool option_split(const char *text, const char *form, const char **name, const char **value,
                          Error *err);
