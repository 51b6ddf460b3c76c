/* One conditioning trial as text: odours, and then R, P or nothing, such as "S2 S1 R". */
#pragma once

#include "base/text.h"
#include "learn/engram/circuit.h"

enum { MAX_PAIRING_ODOURS = 32 };

typedef struct {
    size_t odour_count;
    const char *odours[MAX_PAIRING_ODOURS];   /* interned */
    const char *contexts[MAX_PAIRING_ODOURS]; /* the odours up to each, interned */
    size_t outcome;                           /* REWARD, PUNISHMENT or NOTHING */
    const char *text;                         /* tidied, and interned */
} Pairing;

CHECKED bool pairing_parse(Pairing *pairing, const char *text, Error *err);
