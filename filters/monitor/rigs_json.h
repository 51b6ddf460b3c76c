/* The rigs as the web page reads them. monitor(1) lists the members. */
#pragma once

#include "monitor/rig_state.h"

/* The caller frees the text. */
char *rigs_json(const Rigs *rigs);
