/* Reads the text of one option's value into its variable. */
#pragma once

#include "cli/options.h"

CHECKED bool option_store(const Option *option, const char *text, Error *err);
