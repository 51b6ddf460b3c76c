/* The spikes of sorted neurons, which wait in any order to go out in order of time. Starts as {0}.
 */
#pragma once

#include "formats/selection.h"
#include "table/table.h"

#define SPIKES_TABLE "spikes"
#define NEURONS_TABLE "neurons" /* what the sorter says of each */

typedef struct {
    double time;
    uint32_t neuron; /* its place among the names */
    uint32_t clock;  /* 0 when it is ambiguous */
} Spike;

typedef struct {
    size_t count;
    size_t capacity;
    Spike *items;
    size_t neuron_count;
    size_t neuron_capacity;
    Cell *neurons;
    size_t taken;
} Spikes;

/* They are, unless --stream is given without them. */
bool spikes_are_wanted(const Selection *selection);
/* Returns its place. */
uint32_t spikes_add_neuron(Spikes *spikes, Cell name);
/* Unless its time is not a number, or is not selected. */
void spikes_add(Spikes *spikes, const Selection *selection, Spike spike);
void spikes_free(Spikes *spikes);

/* Gives an empty table the columns of `spikes`. */
void spikes_start_table(Table *table, bool with_clock);
/* Replaces the table's rows with the next batch. False when there are no more. */
bool spikes_take(Spikes *spikes, Table *table);
