#include "formats/members.h"

#include "base/memory.h"
#include "base/path.h"
#include "base/scalar.h"

#include <dirent.h>
#include <fnmatch.h>

/* Open Ephys has session/Record Node/experiment/recording/continuous/stream/continuous.dat. */
enum { MOST_FOLDERS_DOWN = 4, MOST_FOLDERS_UP = 3, MAX_HEADER_BYTES = 64 << 20 };

static bool is_named(const char *path, const char *pattern) {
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
        } else if (!is_folder && is_named(path, pattern)) {
            names_add(paths, path);
        }
    }
    free(entries);
    return true;
}

bool members_list(const char *folder, const char *pattern, Names *paths, Error *err) {
    return list_under(folder, pattern, 0, paths) || FAIL_SYSTEM(err, "cannot list %s", folder);
}

static bool find_in_folder(const char *folder, const char **header, Error *err) {
    OWNED_BY(names_free) Names found = {0};
    if (!members_list(folder, "@(structure.oebin|*.@(meta|vhdr|ns[1-9]|edf|bdf|xdf|nwb))", &found,
                      err)) {
        return false;
    }
    if (found.count == 0) {
        return FAIL(err, "%s is a folder without a recording; name the files in it", folder);
    }
    *header = found.items[0];
    for (size_t i = 1; i < found.count; i++) {
        if (!is_named(*header, "*.meta") || !is_named(found.items[i], "*.meta")) {
            return FAIL(err, "%s holds several recordings; name one, or several with --concat: %s",
                        folder, names_join(&found));
        }
    }
    return true;
}

static const char *open_ephys_header(const char *path) {
    const char *relative = "structure.oebin";
    for (int up = 0; up < MOST_FOLDERS_UP && !path_exists(path_beside(path, relative)); up++) {
        relative = intern_format("../%s", relative);
    }
    return path_beside(path, relative);
}

/* Bare samples have nothing to be recognised by, so a header is looked for by their name. */
static const char *likely_header(const char *path) {
    if (is_named(path, "@(continuous.dat|sync_messages.txt|@(*timestamps|sample_numbers|*states|"
                       "full_words|channels|text|data_array|metadata).npy)")) {
        return open_ephys_header(path);
    }
    if (is_named(path, "*.@(eeg|dat|seg|avg|vmrk)")) {
        return path_with_extension(path, "vhdr");
    }
    return is_named(path, "*.bin") ? path_with_extension(path, "meta") : path;
}

bool members_find_header(const char *path, const char **header, Error *err) {
    if (strcmp(path, "-") != 0 && path_is_folder(path)) {
        return find_in_folder(path, header, err);
    }
    const char *likely = likely_header(path);
    *header = path_exists(path) && path_exists(likely) ? likely : path;
    return true;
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
