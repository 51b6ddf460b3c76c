/* The tasks that simulate offers, each in a file of this folder. */
#pragma once

#include "stream/source.h"

extern const Source simulate_bandit;
extern const Source simulate_task;
extern const Source simulate_drift;
extern const Source simulate_conditioning;
