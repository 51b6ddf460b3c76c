/* model_compile stands alone, since the prebuilt kernels are made from the rest of this folder. */
#include "base/memory.h"
#include "model/code/code.h"
#include "model/code/native.h"
#include "model/routines.h"

bool model_compile(Model *model, unsigned kind, Error *err) {
    Routine *routine = &model->code->routines[kind];
    OWNED_BY(buffer_free) Buffer text = {0};
    if (!routine->is_ready && !routine_prepare(model, kind, &text, err)) {
        return false;
    }
    if (text.size > 0) {
        routine->kernel = native_kernel(
            (KernelText){buffer_text(&text), kind & KERNEL_ROUGH, kind == KERNEL_STEP});
    }
    return true;
}
