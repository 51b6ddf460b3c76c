#include "formats/live/liblsl.h"

#include <stdlib.h>

Liblsl lsl;

bool liblsl_load(Error *err) {

    const char *path = getenv("PECK_LIBLSL");
    return DYNAMIC_LOAD(lsl, LSL_SYMBOLS, path != NULL && path[0] != '\0' ? path : "liblsl.so",
                        err) ||
           FAIL_WITHIN(err, "Lab Streaming Layer needs liblsl, whose path PECK_LIBLSL may give");
}
