/* Writes kernels in C. The text holds numbers and the names of operations, and no word of the
 * model's own, so a model cannot put code there. */
#pragma once

#include "base/buffer.h"
#include "model/code/loop.h"

/* Each writes the braces and body of a Kernel whose argument is `call`. */
void emit_loop(Buffer *text, const TrialLoop *loop, bool packed);
void emit_step(Buffer *text, const Listing *step, const Listing *learn);

enum { DIGEST_SIZE = 33 };
/* A hash in hexadecimal, by which a kernel is looked up. */
void digest_text(const char *text, char digest[DIGEST_SIZE]);
