/* Fits to windows that move forward through a sequence. */
#pragma once

#include "model/likelihood.h"

/* Where the values stand at a window's first trial. */
typedef enum {
    START_HISTORY, /* where the window's own parameters would have brought them */
    START_RESET,   /* at their first value */
    START_CARRY,   /* where the earlier windows' fits brought them */
} WindowStart;

typedef struct {
    WindowStart start;
    size_t
        history;   /* the most trials that are replayed before a window; earlier ones are carried */
    Agent carried; /* has learned from the trials before `carried_to` */
    size_t carried_to;
    bool has_fit;
} WindowCutter;

/* `history` matters only to START_HISTORY, and may be SIZE_MAX. */
void cutter_init(WindowCutter *cutter, const Model *model, WindowStart start, size_t history);
void cutter_free(WindowCutter *cutter);

/* A sequence in which only the window is scored, valid until the next call. The caller frees it. */
Sequence cutter_cut(WindowCutter *cutter, const Trials *trials, Window window);
/* Gives `agent` the states that the latest sequence ends with, under the agent's parameters. */
void cutter_replay(const WindowCutter *cutter, const Trials *trials, Window window, Agent *agent);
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
void stages_place(Stages stages, const Trials *trials, Window *windows, Window *shares);
