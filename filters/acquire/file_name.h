/* What a file's name says, as in sub-01_task-bandit_events.tsv. */
#pragma once

#include "base/text.h"

/* Adds the key `file` with the whole path, and then each KEY-VALUE between underscores. */
void file_name_parts(const char *path, Names *keys, Names *values);
