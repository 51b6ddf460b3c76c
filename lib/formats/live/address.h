/* The addresses of live sources, such as lsl://EEG. */
#pragma once

#include <stdbool.h>
#include <string.h>

#define OPEN_EPHYS_SCHEME "openephys://"
#define LSL_SCHEME "lsl://"
#define JSON_SCHEME "json+" /* before tcp:// or ipc:// */

/* What follows the scheme, or NULL for an address that has another. */
static inline const char *address_after(const char *address, const char *scheme) {
    return strncmp(address, scheme, strlen(scheme)) == 0 ? address + strlen(scheme) : NULL;
}
