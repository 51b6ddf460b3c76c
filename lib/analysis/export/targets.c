#include "analysis/export/targets.h"

#include "base/memory.h"

#include <strings.h>

static const TargetFormat formats[] = {
    {"csv", ROWS_CSV},
    {"tsv", ROWS_TSV},
    {"jsonl", ROWS_JSON},
    {"nul", ROWS_NUL},
};

const TargetFormat *target_format(const char *name, const char *path, Error *err) {
    const char *dot = path ? strrchr(basename(path), '.') : NULL;
    name = name ? name : dot ? dot + 1 : "csv";
    OWNED_BY(names_free) Names known = {0};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (strcasecmp(name, formats[i].name) == 0) {
            return &formats[i];
        }
        names_add(&known, formats[i].name);
    }
    error_set(err, ERROR_USAGE, "'%s' is not a format; --format or the extension is one of %s",
              name, names_join(&known));
    return NULL;
}
