/* Fits to windows that move forward through a sequence. */
#pragma once

#include "learn/choice/likelihood.h"

/* Where the values stand at a window's first trial. */
typedef enum {
    START_HISTORY, /* where the window's own parameters would have brought them */
    START_RESET,   /* at their first value */
    START_CARRY,   /* where the earlier windows' fits brought them */
} WindowStart;

/* The trials from index `first` up to `end`. */
typedef struct {
    size_t first;
    size_t end;
} Window;

typedef struct {
    ChoiceLearner carried; /* has learned from the trials before `carried_to` */
    size_t carried_to;
    WindowStart start;
    ChoiceSequence copy;
} WindowCutter;

void cutter_init(WindowCutter *cutter, const ChoiceModel *model, WindowStart start);
void cutter_free(WindowCutter *cutter);

/* Data in which only the window is scored, valid until the next call. */
ChoiceData cutter_cut(WindowCutter *cutter, ChoiceSequence sequence, Window window);
/* Tells the cutter what the latest window's fit was. */
void cutter_carry(WindowCutter *cutter, const Parameters *parameters);

/* Evenly spaced windows of `size` scored trials, the first at the start and the last at the end. */
typedef struct {
    size_t count;
    size_t size;
} Stages;

/* The scored trials needed for every stage to differ from the one before. */
size_t stages_need(Stages stages);
/* Fills in each stage's window, and its share of the sequence: the trials nearer to its centre
 * than to any other's. */
void stages_place(Stages stages, ChoiceSequence sequence, Window *windows, Window *shares);
