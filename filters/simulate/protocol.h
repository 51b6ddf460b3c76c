/* Conditioning protocols: phases, each of which repeats a round of trials.
 *
 *     10x S1 R; 4x S1 P, S2 nothing
 */
#pragma once

#include "stream/stage.h"

typedef struct {
    int64_t rounds;
    Names trials;
} ProtocolPhase;

typedef struct {
    /* From the options. */
    int64_t runs;
    int64_t cycles; /* how often all the phases are gone through; 0 leaves it to the protocol */
    int64_t silenced_from; /* the first phase without SMP108 */

    size_t phase_count;
    ProtocolPhase *phases;
} Protocol;

/* `text` is a protocol, or the name of one of the paper's. */
CHECKED bool protocol_parse(Protocol *protocol, const char *text, Error *err);
/* Writes the table `trials`. */
CHECKED bool protocol_run(const Protocol *protocol, Stage *stage, Error *err);
void protocol_free(Protocol *protocol);
