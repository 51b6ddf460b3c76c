#include "model/routines.h"

#include "base/memory.h"
#include "model/code/code.h"
#include "model/code/emit.h"

_Static_assert((int)KERNEL_STEP == (int)STEP_ROUTINE, "routines are found by their kind");

bool routine_prepare(Model *model, unsigned kind, Buffer *text, Error *err) {
    enum { MOST_COMPILED = 5000 }; /* instructions, which take the compiler a few seconds */
    Code *code = model->code;
    Routine *routine = &code->routines[kind];
    routine->is_ready = true;
    if (kind == KERNEL_STEP) {
        if (code->step.count <= MOST_COMPILED) {
            emit_step(text, &code->step, &code->learn);
        }
        return true;
    }
    /* A copy of the graph gives the same text whichever kinds were prepared before. */
    const unsigned wanted = kind % KERNEL_ROUGH;
    const Order order = wanted == KERNEL_MANY_VALUES ? ORDER_VALUE : (Order)wanted;
    OWNED_BY(recurrence_free)
    Recurrence copy = recurrence_copy(&code->recurrence, order == ORDER_VALUE);
    routine->loop = loop_of(&copy, model->parameter_count, code->inputs.results.count, order);
    if (wanted == KERNEL_MANY_VALUES) {
        loop_interleave(&routine->loop, VALUE_SETS);
    }
    if (copy.graph.overflowed) {
        return FAIL_USAGE(err, "the model is too large: with its derivatives, a trial may take up "
                               "to a million steps");
    }
    if (routine->loop.body.count <= MOST_COMPILED) {
        emit_loop(text, &routine->loop, kind & KERNEL_PACKED);
    }
    return true;
}
