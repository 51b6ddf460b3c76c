#include "formats/provenance_text.h"

#include "base/memory.h"

const char *companion_name(const char *stream, const char *name) {
    const char *dot = strrchr(stream, '.');
    return intern_format("%.*s%s", dot ? (int)(dot + 1 - stream) : 0, stream, name);
}

void history_lines(const Opening *history, Names *lines) {
    OWNED_BY(names_free) Names versions = {0};
    for (size_t i = 0; i < history->stage_count; i++) {
        const Provenance *stage = &history->stages[i];
        bool feeds = i + 1 < history->stage_count && stage[1].piped;
        names_add(lines, intern_format("%s%s%s", i > 0 && stage->piped ? "  " : "", stage->command,
                                       feeds ? " |" : ""));
        if (!names_find(&versions, stage->version, NULL)) {
            names_add(&versions, intern(stage->version));
        }
    }
    names_add(lines, intern_format("# peck %s", names_join(&versions)));
}
