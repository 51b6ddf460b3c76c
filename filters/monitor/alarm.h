/* Runs the user's command when a rig's state changes, and never waits for it. */
#pragma once

#include "monitor/rig_state.h"

/* The facts go in the command's environment, so that no label becomes part of the command. */
void alarm_raise(const char *command, const WatchedRig *rig, RigState former);
/* Reports any command that has failed since the last call. */
void alarm_collect(void);
