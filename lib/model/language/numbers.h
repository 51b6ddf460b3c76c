/* Finds the names that a text computes with, as against those that it only compares or uses as
 * indices. Those must not hold labels. */
#pragma once

#include "model/text.h"

/* Adds them to `numbers`. Fails where the text computes with a label of its own. */
CHECKED bool text_find_numbers(const ModelText *text, Dictionary *numbers, Error *err);
/* Whether a name occurs anywhere in the text. */
bool text_mentions(const ModelText *text, const char *name);
