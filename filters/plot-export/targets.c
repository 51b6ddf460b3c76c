#include "plot-export/targets.h"

#include "base/memory.h"

#include <strings.h>
#include <unistd.h>

static const TargetFormat formats[] = {
    {"csv", TARGET_ROWS, .rows = ROWS_CSV},
    {"tsv", TARGET_ROWS, .rows = ROWS_TSV},
    {"jsonl", TARGET_ROWS, .rows = ROWS_JSON},
    {"nul", TARGET_ROWS, .rows = ROWS_NUL},
    {"npy", TARGET_WHOLE, .write = npy_write, .binary = true},
    {"mat", TARGET_WHOLE, .write = matlab_write, .binary = true, .needs_file = true},
    {"edf", TARGET_WHOLE, .write = edf_write, .binary = true, .with_others = true},
    {"nwb", TARGET_WHOLE, .write = nwb_write, .binary = true, .needs_file = true,
     .with_others = true},
    {"svg", TARGET_PICTURE, .picture = PICTURE_SVG},
    {"png", TARGET_PICTURE, .picture = PICTURE_PNG, .binary = true},
    {"pdf", TARGET_PICTURE, .picture = PICTURE_PDF, .binary = true},
    {"txt", TARGET_PICTURE, .picture = PICTURE_TEXT},
    {"gp", TARGET_PICTURE, .picture = PICTURE_SCRIPT},
    {"html", TARGET_PICTURE, .picture = PICTURE_HTML},
};

const TargetFormat *target_format(const char *name, const char *path, bool is_figure, Error *err) {
    const char *dot = path ? strrchr(basename(path), '.') : NULL;
    name = name ? name : dot ? dot + 1 : is_figure ? "txt" : "csv";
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

bool target_open(Target *target, bool live, Error *err) {
    const TargetFormat *format = target->format;
    bool in_place = live && format->kind == TARGET_ROWS;
    if (!(in_place ? output_open_in_place : output_open)(&target->output, target->path, err)) {
        return false;
    }
    target->writer = (RowWriter){.format = format->rows, .output = &target->output};
    bool replaced =
        target->redrawn && format->kind == TARGET_PICTURE && format->picture != PICTURE_TEXT;
    if ((format->needs_file || replaced) && !target->output.temporary) {
        return FAIL_USAGE(err, "%s cannot go to a pipe or a device; name a file with -o",
                          format->name);
    }
    return !format->binary || !isatty(target->output.fd) ||
           FAIL_USAGE(err, "%s is not text; name a file with -o", format->name);
}

bool target_renew(Target *target, Error *err) {
    return !target->output.temporary ||
           (output_commit(&target->output, err) && output_open(&target->output, target->path, err));
}
