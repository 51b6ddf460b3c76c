/* Questions about paths. Every path that is returned is interned, or part of the one given. */
#pragma once

#include <stdbool.h>
#include <sys/stat.h>

bool path_exists(const char *path);
bool path_is_folder(const char *path);
/* Where the last name in the path starts. */
const char *path_last(const char *path);
/* `relative`, taken from the folder that holds `path`. */
const char *path_beside(const char *path, const char *relative);
/* The file of the same name with this extension, in capitals if only that exists. */
const char *path_with_extension(const char *path, const char *extension);

bool same_file(const struct stat *a, const struct stat *b);
