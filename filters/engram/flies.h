/* Takes a model fly for each group through a table of conditioning trials. */
#pragma once

#include "learn/engram/circuit.h"
#include "stream/stage.h"
#include "table/episodes.h"

typedef enum { CODES_RANDOM, CODES_DISJOINT } CodeKind;

typedef struct {
    Circuit circuit;
    size_t trials; /* of its group so far */
} Fly;

typedef struct {
    /* From the options. */
    const char *events;
    const char *smp108; /* on, off or a column; NULL is the column smp108, or on without one */
    Names odours;
    Names reset;
    CodeKind codes;
    int64_t seed;

    size_t events_column;
    bool smp108_varies;
    size_t smp108_column;
    size_t first_added_column;
    Episodes episodes;
    Fly **flies;
    size_t count;
    size_t capacity;
    Table engrams;
} Flies;

CHECKED bool flies_check(const Flies *flies, Error *err);
CHECKED bool flies_start(Flies *flies, Stage *stage, Table *table, Error *err);
/* Fills in the added columns, and writes these trials' part of the table `engrams`. */
CHECKED bool flies_train(Flies *flies, Stage *stage, Table *table, Error *err);
