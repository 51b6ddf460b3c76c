#include "base/dynamic.h"

#include <dlfcn.h>
#include <string.h>

bool dynamic_load(void *table, const char *const *symbols, const char *library, Error *err) {
    size_t count = 0;
    while (symbols[count]) {
        count++;
    }
    void *address;
    /* The last is filled in last. */
    memcpy(&address, (void **)table + count - 1, sizeof address);
    if (address) {
        return true;
    }
    void *handle = dlopen(library, RTLD_LAZY);
    if (!handle) {
        return FAIL(err, "%s; install that library", dlerror());
    }
    for (size_t i = 0; i < count; i++) {
        address = dlsym(handle, symbols[i]);
        if (!address) {
            return FAIL(err, "%s lacks %s; install a newer one", library, symbols[i]);
        }
        memcpy((void **)table + i, &address, sizeof address);
    }
    return true;
}
