/* Watches every rig at once on one thread, and reports on them, until Ctrl-C. */
#pragma once

#include "monitor/rig_facts.h"

typedef struct {
    Names rigs;   /* NAME=ENDPOINT */
    int64_t port; /* 0 for no web page */
    const char *alarm;
    double every; /* seconds */
    RigRules rules;
} MonitorSettings;

CHECKED bool monitor_run(const MonitorSettings *settings, Error *err);
