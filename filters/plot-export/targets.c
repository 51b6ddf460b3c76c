#include "plot-export/targets.h"

#include "base/memory.h"

#include <strings.h>
#include <unistd.h>

static const TargetFormat pictures[] = {
    {"svg", TARGET_PICTURE, .picture = PICTURE_SVG},
    {"png", TARGET_PICTURE, .picture = PICTURE_PNG, .binary = true},
    {"pdf", TARGET_PICTURE, .picture = PICTURE_PDF, .binary = true},
    {"txt", TARGET_PICTURE, .picture = PICTURE_TEXT},
    {"gp", TARGET_PICTURE, .picture = PICTURE_SCRIPT},
    {"html", TARGET_PICTURE, .picture = PICTURE_HTML},
};

/* Those of all_formats that are written, then the pictures, and last, one without a name. */
static const TargetFormat *all_targets(void) {
    static TargetFormat *targets;
    if (targets) {
        return targets;
    }
    size_t count = 0;
    for (const Format *const *entry = all_formats; *entry; entry++) {
        const Format *format = *entry;
        if (format->extension) {
            RESIZE(targets, count + 1);
            targets[count++] = (TargetFormat){.name = format->extension,
                                              .kind = format->write ? TARGET_WHOLE : TARGET_ROWS,
                                              .rows = format->rows,
                                              .binary = format->write != NULL,
                                              .needs_file = format->needs_file,
                                              .with_others = format->with_others,
                                              .write = format->write};
        }
    }
    RESIZE(targets, count + COUNT_OF(pictures) + 1);
    memcpy(targets + count, pictures, sizeof pictures);
    targets[count + COUNT_OF(pictures)] = (TargetFormat){0};
    return targets;
}

const char *target_format_names(void) {
    OWNED_BY(names_free) Names names = {0};
    for (const TargetFormat *format = all_targets(); format->name; format++) {
        names_add(&names, format->name);
    }
    return names_join(&names);
}

const TargetFormat *target_format(const char *name, const char *path, bool is_figure, Error *err) {
    const char *dot = path ? strrchr(basename(path), '.') : NULL;
    name = name ? name : dot ? dot + 1 : is_figure ? "txt" : "csv";
    for (const TargetFormat *format = all_targets(); format->name; format++) {
        if (strcasecmp(name, format->name) == 0) {
            return format;
        }
    }
    error_set(err, ERROR_USAGE, "'%s' is not a format; --format or the extension is one of %s",
              name, target_format_names());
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
