#include "acquire/operand.h"

#include "base/memory.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

static Operand parse(const char *text) {
    size_t size = 0;
    while (isalnum((unsigned char)text[size]) || text[size] == '_') {
        size++;
    }
    const bool named = size > 0 && text[size] == '=' && access(text, F_OK) != 0;
    return (Operand){intern_bytes(text, named ? size : 0), intern(named ? text + size + 1 : text)};
}

static bool is_nev_of_another(const Operand *operands, size_t count, Operand nev) {
    const char *dot = strrchr(nev.address, '.');
    for (size_t i = 0; dot != NULL && strcasecmp(dot, ".nev") == 0 && i < count; i++) {
        const size_t stem = (size_t)(dot - nev.address);
        if (operands[i].rig == nev.rig && strncmp(operands[i].address, nev.address, stem) == 0 &&
            fnmatch(".ns[1-9]", operands[i].address + stem, FNM_CASEFOLD) == 0) {
            return true;
        }
    }
    return false;
}

Operand *operands_parse(const Names *texts, size_t *count) {
    OWNED Operand *all = NEW(Operand, texts->count);
    for (size_t i = 0; i < texts->count; i++) {
        all[i] = parse(texts->items[i]);
    }
    Operand *kept = NEW(Operand, texts->count);
    *count = 0;
    for (size_t i = 0; i < texts->count; i++) {
        if (!is_nev_of_another(all, texts->count, all[i])) {
            kept[(*count)++] = all[i];
        }
    }
    return kept;
}

const char *rig_stream_name(const char *rig, const char *stream) {
    return rig[0] != '\0' && stream != NULL ? intern_format("%s.%s", rig, stream) : stream;
}
