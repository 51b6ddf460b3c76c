#include "table/script_traits.h"

#include "table/axes.h"

bool script_recalls_rows(const Script *script) {
    for (size_t i = 0; i < script->step_count; i++) {
        if (script->steps[i].kind == STEP_OPERATION && script->steps[i].operation->recalls) {
            return true;
        }
    }
    return false;
}

AxisSet script_along(const Script *script, const Table *table) {
    AxisSet along = script_recalls_rows(script) ? table_all_axes(table) : 0;
    for (size_t i = 0; i < script->step_count; i++) {
        const Step *step = &script->steps[i];
        along |= step->kind == STEP_COLUMN ? table->columns[step->column].along : 0;
    }
    return along;
}

bool script_reads_only(const Script *script, const bool *columns) {
    for (size_t i = 0; i < script->step_count; i++) {
        if (script->steps[i].kind == STEP_COLUMN && !columns[script->steps[i].column]) {
            return false;
        }
    }
    return !script_recalls_rows(script);
}

bool columns_stored_as(const Step *steps, size_t count, const Table *table, Storage storage) {
    for (size_t i = 0; i < count; i++) {
        if (steps[i].kind == STEP_COLUMN && table->columns[steps[i].column].storage != storage) {
            return false;
        }
    }
    return true;
}

bool script_is_float(const Script *script, const Table *table) {
    const Step *last = &script->steps[script->step_count - 1];
    bool numeric = last->kind == STEP_OPERATION ? last->operation->takes == TAKES_NUMBERS
                                                : last->kind == STEP_COLUMN;
    return numeric && !script_recalls_rows(script) &&
           columns_stored_as(script->steps, script->step_count, table, STORED_FLOATS);
}

/* The bottom of the stack always holds the first operand of what is still to come. */
const char *script_unit(const Script *script, const Table *table) {
    const char *unit = "";
    for (size_t i = 0; i < script->step_count; i++) {
        const Step *step = &script->steps[i];
        if (step->slot == 0 && step->kind == STEP_COLUMN) {
            unit = table->columns[step->column].unit;
        } else if (step->slot == 0 && step->kind == STEP_OPERATION &&
                   !step->operation->keeps_unit) {
            unit = "";
        }
    }
    return unit;
}

bool script_is_smooth(const Script *script) {
    bool smooth = true;
    for (const Step *step = script->steps; step < script->steps + script->step_count; step++) {
        smooth &= step->kind == STEP_OPERATION ? step->operation->is_smooth
                                               : !cell_is_label(step->constant);
    }
    return smooth;
}

/* A column's values reach the result unless something on the way computes with them or tests them.
 */
void script_pass_spellings(const Script *script, const Table *table, Column *result) {
    const Step *end = script->steps + script->step_count;
    for (const Step *own = script->steps; own < end; own++) {
        size_t slot = own->slot;
        bool passes = own->kind == STEP_COLUMN;
        for (const Step *user = own + 1; passes && user < end; user++) {
            if (user->kind == STEP_OPERATION && user->slot <= slot) {
                passes = operation_passes_on(user->operation, slot - user->slot);
                slot = user->slot;
            }
        }
        if (passes) {
            column_inherit_spellings(result, &table->columns[own->column]);
        }
    }
}
