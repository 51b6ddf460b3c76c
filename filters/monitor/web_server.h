/* Serves the page and its data on loopback. It only reads, and never waits for a browser. */
#pragma once

#include "monitor/rig_state.h"

typedef struct WebServer WebServer;

CHECKED WebServer *web_server_open(uint16_t port, const Rigs *rigs, Error *err);
/* A coroutine, which ends only when it is cancelled. It is given a WebServer. */
void web_server_run(void *server);
/* Accepts NULL. */
void web_server_close(WebServer *server);
