/* Differences of pairs of channels, followed by the auxiliary channels as they were. */
#pragma once

#include "stream/stage.h"

/* Makes that the process's transform, and gives `out` its channels. Each of `pairs` is "A:B". With
 * none, each neural channel of `out` is paired with the next. */
CHECKED bool bipolar_use(const Names *pairs, const Signal *in, Signal *out, Error *err);
/* Whether a channel of the input is in a pair. */
bool bipolar_draws_on(size_t channel);
