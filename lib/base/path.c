#include "base/path.h"

#include "base/memory.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

bool path_exists(const char *path) {
    return access(path, F_OK) == 0;
}

bool path_is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

const char *path_last(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash != NULL ? slash + 1 : path;
}

const char *path_beside(const char *path, const char *relative) {
    return intern_format("%.*s%s", (int)(path_last(path) - path), path, relative);
}

const char *path_with_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path_last(path), '.');
    const int stem = (int)(dot != NULL ? (size_t)(dot - path) : strlen(path));
    OWNED char *capitals = NEW(char, strlen(extension) + 1);
    for (size_t i = 0; extension[i] != '\0'; i++) {
        capitals[i] = (char)toupper((unsigned char)extension[i]);
    }
    const char *usual = intern_format("%.*s.%s", stem, path, extension);
    const char *other = intern_format("%.*s.%s", stem, path, capitals);
    return !path_exists(usual) && path_exists(other) ? other : usual;
}

bool same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}
