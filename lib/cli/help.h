/* An option table as text for people, for the manual and for the shell. */
#pragma once

#include "cli/option.h"

/* Prints to stdout. `style` is NULL for --help itself, "mdoc" for the manual's list, or "words"
 * for completion: a line for each option ("-" for an operand), with the words that its value may
 * be. */
CHECKED bool help_print(const OptionSet *set, const char *style, Error *err);

/* "--low", or an operand's value such as "RATE". */
const char *help_option_name(const Option *option);
/* "from 0 to 1", "above 0", or "" when any value will do. */
const char *help_range(const Option *option);
