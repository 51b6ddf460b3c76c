#include "acquire/file_name.h"

#include "base/memory.h"
#include "base/path.h"

#include <ctype.h>
#include <string.h>

void file_name_parts(const char *path, Names *keys, Names *values) {
    names_add(keys, intern("file"));
    names_add(values, intern(path));
    const char *name = path_last(path);
    const char *dot = strrchr(name, '.');
    OWNED_BY(names_free) Names parts = {0};
    names_split(&parts, dot != NULL ? intern_bytes(name, (size_t)(dot - name)) : name, '_');
    for (size_t i = 0; i < parts.count; i++) {
        const char *part = parts.items[i];
        size_t letters = 0;
        while (isalpha((unsigned char)part[letters])) {
            letters++;
        }
        const char *key = intern_bytes(part, letters);
        if (letters > 0 && part[letters] == '-' && !names_find(keys, key, NULL)) {
            names_add(keys, key);
            names_add(values, intern(part + letters + 1));
        }
    }
}
