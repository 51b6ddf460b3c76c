/* Calls a function at a set time, while an inlet waits for input. */
#pragma once

#include "stream/inlet.h"

typedef struct Alarm Alarm;

/* The inlet must have no outlet to serve, since the alarm takes that place. */
CHECKED Alarm *alarm_new(Inlet *inlet, bool (*ring)(void *context, Error *err), void *context,
                         Error *err);
/* `due` is on the clock of clock_seconds. It rings once. */
void alarm_set(Alarm *alarm, double due);
/* Accepts NULL. The inlet must not be read afterwards. */
void alarm_free(Alarm *alarm);
