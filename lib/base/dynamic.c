#include "base/dynamic.h"

#include <dlfcn.h>
#include <string.h>

bool dynamic_load(const char *library, const DynamicSymbol *symbols, size_t count, Error *err) {
    void *handle = dlopen(library, RTLD_LAZY);
    if (!handle) {
        return FAIL(err, "%s; install that library", dlerror());
    }
    for (size_t i = 0; i < count; i++) {
        void *address = dlsym(handle, symbols[i].name);
        if (!address) {
            return FAIL(err, "%s lacks %s; install a newer one", library, symbols[i].name);
        }
        memcpy(symbols[i].slot, &address, sizeof address);
    }
    return true;
}
