/* The spikes of sorted neurons, which wait in any order to go out in order of time. Starts as {0}.
 */
#pragma once

#include "formats/catalogue.h"
#include "formats/selection.h"
#include "table/table.h"

#define SPIKES_TABLE "spikes"
#define NEURONS_TABLE "neurons" /* what the sorter says of each */

/* Spikes of one neuron on one clock. */
typedef struct {
    Cell neuron;
    int64_t clock; /* 0 when it is ambiguous */
    size_t count;
    size_t capacity;
    double *times;
    size_t taken;
} SpikeTrain;

typedef struct {
    size_t count;
    size_t capacity;
    SpikeTrain *trains; /* moves when one is added */
    bool sorted;        /* each of them */
} Spikes;

/* They are, unless --stream is given without them. */
bool spikes_are_wanted(const Selection *selection);
SpikeTrain *spikes_add_train(Spikes *spikes, Cell neuron, int64_t clock);
/* Adds those of the times that are numbers, and are selected. */
void spike_train_add(SpikeTrain *train, const Selection *selection, const double *times,
                     size_t count);
/* Puts each spike on the one clock of the catalogue whose span holds it, or else on clock 0. */
void spikes_find_clocks(Spikes *spikes, const Catalogue *clocks);
void spikes_free(Spikes *spikes);

/* Gives an empty table the columns of `spikes`. */
void spikes_start_table(Table *table, bool with_clock);
/* Replaces the table's rows with the next batch. False when there are no more. */
bool spikes_take(Spikes *spikes, Table *table);
