/* The text of a model's kernels, for model_compile and for the program that prebuilds them. */
#pragma once

#include "base/buffer.h"
#include "model/likelihood.h"

/* Differentiates the model as that kind needs, and writes the kernel's body. The text is left
 * empty where compiling would take longer than it saves. */
CHECKED bool routine_prepare(Model *model, unsigned kind, Buffer *text, Error *err);
