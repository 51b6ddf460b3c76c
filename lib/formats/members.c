#include "formats/members.h"

#include "base/memory.h"
#include "base/path.h"
#include "base/scalar.h"

#include <dirent.h>
#include <fnmatch.h>

/* Open Ephys has session/Record Node/experiment/recording/continuous/stream/continuous.dat. */
enum { MOST_FOLDERS_DOWN = 4, MAX_HEADER_BYTES = 64 << 20 };

bool member_is_named(const char *path, const char *pattern) {
    return fnmatch(pattern, path_last(path), FNM_CASEFOLD | FNM_EXTMATCH) == 0;
}

static int is_visible(const struct dirent *entry) {
    return entry->d_name[0] != '.';
}

static bool list_under(const char *folder, const char *pattern, int depth, Names *paths) {
    struct dirent **entries;
    const int count = scandir(folder, &entries, is_visible, versionsort);
    if (count < 0) {
        return false;
    }
    const char *slash = *path_last(folder) == '\0' ? "" : "/";
    for (int i = 0; i < count; i++) {
        const char *path = intern_format("%s%s%s", folder, slash, entries[i]->d_name);
        free(entries[i]);
        const bool is_folder = path_is_folder(path);
        if (is_folder && depth < MOST_FOLDERS_DOWN) {
            list_under(path, pattern, depth + 1, paths);
        } else if (!is_folder && member_is_named(path, pattern)) {
            names_add(paths, path);
        }
    }
    free(entries);
    return true;
}

bool members_list(const char *folder, const char *pattern, Names *paths, Error *err) {
    return list_under(folder, pattern, 0, paths) || FAIL_SYSTEM(err, "cannot list %s", folder);
}

bool header_check_named(const Input *input, Error *err) {
    return input->reopens ||
           FAIL_IN(input, err, "it is the header of a recording in several files; give its path");
}

bool header_fill(Input *input, Error *err) {
    if (input->size > MAX_HEADER_BYTES) {
        return FAIL_IN(input, err, "a header may have at most %d MiB", MAX_HEADER_BYTES >> 20);
    }
    return input_fill(input, size_max(1, (size_t)input->size), err);
}
