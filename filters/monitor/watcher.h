/* Reads one rig's streams, one recording after another. */
#pragma once

/* A coroutine, which ends only when it is cancelled. It is given a WatchedRig. */
void watch_rig(void *watched);
