/* Reads a command line by its table of options. */
#pragma once

#include "cli/option.h"
#include "cli/value.h"

/* `table` may be NULL. */
void options_add(OptionSet *set, const Option *table);

/* Fills in defaults and then the arguments. After answering --help or --version it sets
 * `answered`, and the program has nothing more to do. */
CHECKED bool options_parse(const OptionSet *set, int argc, char **argv, bool *answered, Error *err);
