/* The loop over trials that gives a likelihood and its derivatives. */
#pragma once

#include "model/code/recurrence.h"

typedef enum { ORDER_VALUE, ORDER_GRADIENT, ORDER_INFORMATION } Order;

/* Starts as {0}. Its states are the model's own, and then their derivatives. */
typedef struct {
    Listing start; /* gives each state */
    Listing body;  /* gives each next state, then a term for each sum, then the divisor */
    size_t copies; /* of each of those, side by side */
    size_t own_state_count;
    size_t state_count;
    size_t sum_count;
    size_t input_count;
    size_t trials_per_log; /* so that a product of divisors fits a float */
} TrialLoop;

/* Differentiates forwards, adding nodes to the recurrence's graph. A state gets a derivative only
 * by the parameters that can reach it. */
TrialLoop loop_of(Recurrence *recurrence, size_t parameter_count, size_t input_count, Order order);
/* Makes a loop of values do several points at once, as many as suit its size. Each trial waits on
 * the one before, so one point alone leaves the CPU partly idle. Copy c reads parameter p at
 * p * `most` + c. */
void loop_interleave(TrialLoop *loop, Node most);
void loop_free(TrialLoop *loop);

/* Does what the loop's kernel would do, always in double precision. */
void loop_interpret(const TrialLoop *loop, bool packed, const KernelCall *call);

/* For each node, a bit for each parameter by which it has a derivative. The caller frees it. */
uint32_t *recurrence_dependence(const Recurrence *recurrence);
