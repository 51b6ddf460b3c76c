#include "acquire/operand.h"

#include "base/dictionary.h"
#include "base/memory.h"
#include "base/path.h"
#include "formats/format.h"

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

/* Whether an earlier operand is another file of the same recording. Each continuous.dat of Open
 * Ephys is a signal of its own. `firsts` has the first address for each entry of `seen`. */
static bool is_member_of_earlier(Dictionary *seen, Names *firsts, Operand operand) {
    const char *header = operand.address;
    Error ignored;
    if (path_is_folder(header) || strcmp(path_last(header), "continuous.dat") == 0 ||
        !format_find_header(operand.address, &header, &ignored)) {
        return false;
    }
    const char *const key[] = {operand.rig, intern(header)};
    const size_t number = dictionary_add(seen, key, sizeof key);
    if (number >= firsts->count) {
        names_add(firsts, operand.address);
        return false;
    }
    return firsts->items[number] != operand.address;
}

Operand *operands_parse(const Names *texts, size_t *count) {
    OWNED Operand *all = NEW(Operand, texts->count);
    for (size_t i = 0; i < texts->count; i++) {
        all[i] = parse(texts->items[i]);
    }
    Operand *kept = NEW(Operand, texts->count);
    OWNED_BY(dictionary_free) Dictionary seen = {0};
    OWNED_BY(names_free) Names firsts = {0};
    *count = 0;
    for (size_t i = 0; i < texts->count; i++) {
        if (!is_nev_of_another(all, texts->count, all[i]) &&
            !is_member_of_earlier(&seen, &firsts, all[i])) {
            kept[(*count)++] = all[i];
        }
    }
    return kept;
}

const char *rig_stream_name(const char *rig, const char *stream) {
    return rig[0] != '\0' && stream != NULL ? intern_format("%s.%s", rig, stream) : stream;
}
