/* Machine code for a kernel: built with peck, or cached, or made now by the system's compiler. */
#pragma once

#include "model/kernel.h"

#include <stdbool.h>

typedef struct {
    const char *body; /* from code/emit.h */
    bool single;      /* in precision */
    bool narrow;      /* it uses one lane, so the widest vectors would only slow it */
} KernelText;

/* NULL where there is none, and the kernel must be interpreted. It lasts as long as the process. */
Kernel *native_kernel(KernelText text);
