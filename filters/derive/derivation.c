#include "derive/derivation.h"

#include "table/patterns.h"

#include <strings.h>

static bool write_rows(Derivation *derivation, Stage *stage, const Table *table, Error *err) {
    return stage_put_rows(stage, stage->table, view_rows(&derivation->view, table), err);
}

static bool compute(Derivation *derivation, Stage *stage, Table *table, Error *err) {
    return computed_fill(&derivation->computed, table, err) &&
           (derivation->sort_place == SORTS_LAST ? sorter_add(&derivation->sorter, table, err)
                                                 : write_rows(derivation, stage, table, err));
}

bool derivation_add(Derivation *derivation, Stage *stage, Table *table, Error *err) {
    if (!derivation->ready) {
        return held_rows_add(&derivation->waiting, table, err);
    }
    if (derivation->joined.name && !join_rows(&derivation->join, table, err)) {
        return false;
    }
    if (derivation->stacks.count > 0) {
        stack_rows(&derivation->stack, table);
        table = &derivation->stack.rows;
    }
    return derivation->sort_place == SORTS_FIRST ? sorter_add(&derivation->sorter, table, err)
                                                 : compute(derivation, stage, table, err);
}

static SortPlace place_sort(const Derivation *derivation, const Stage *stage, const Table *table) {
    const Formulas *formulas = &derivation->computed.formulas;
    for (size_t k = 0; k < derivation->sort_keys.count; k++) {
        const char *key = sort_key_name(derivation->sort_keys.items[k], table);
        for (size_t i = 0; i < formulas->count; i++) {
            if (strcasecmp(stage_prefixed(stage, formulas->items[i].name), key) == 0) {
                return SORTS_LAST;
            }
        }
    }
    return derivation->sort_keys.count > 0 ? SORTS_FIRST : SORTS_NOT;
}

/* Moves `table` on to the sorter's own, if this is the place for it. */
static bool start_sort(Derivation *derivation, SortPlace place, Table **table, Error *err) {
    if (derivation->sort_place != place) {
        return true;
    }
    const Table *unsorted = *table;
    *table = &derivation->sorter.rows;
    patterns_expand(&derivation->sort_keys, unsorted);
    return sorter_start(&derivation->sorter, &derivation->sort_keys, unsorted, err);
}

static bool start_steps(Derivation *derivation, Stage *stage, Error *err) {
    const SideTable *joined = &derivation->joined;
    Computed *computed = &derivation->computed;
    Table *table = derivation->input;
    AxisSet loose = 0;
    if (joined->name &&
        !join_start(&derivation->join, stage, table, &joined->table, joined->name, err)) {
        return false;
    }
    if (derivation->stacks.count > 0) {
        if (!stack_start(&derivation->stack, stage, &derivation->stacks, table, err)) {
            return false;
        }
        loose = 1U << table->axis_count;
        table = &derivation->stack.rows;
    }
    derivation->sort_place = place_sort(derivation, stage, table);
    if (!start_sort(derivation, SORTS_FIRST, &table, err) ||
        !computed_start(computed, stage, table, err) ||
        !start_sort(derivation, SORTS_LAST, &table, err)) {
        return false;
    }
    derivation->shape.order = computed->shown;
    derivation->shape.order_count = computed->shown_count;
    if (!view_init(&derivation->view, table, &derivation->shape, err)) {
        return false;
    }
    computed_adopt_axes(computed, &derivation->view, loose);
    return write_rows(derivation, stage, table, err);
}

static bool catch_up(Derivation *derivation, Stage *stage, Error *err) {
    Table *input = derivation->input;
    bool ok = true;
    for (size_t taken = 0; ok && taken < derivation->waiting.count;) {
        ok = held_rows_next(&derivation->waiting, NULL, &taken, input, err) &&
             derivation_add(derivation, stage, input, err);
    }
    table_drop_rows(input, input->row_count);
    held_rows_free(&derivation->waiting);
    return ok;
}

static bool finish(Derivation *derivation, Stage *stage, Error *err) {
    Sorter *sorter = &derivation->sorter;
    bool ok = true;
    while (ok && sorter->taken < sorter->held.count) {
        ok = sorter_next(sorter, err) && (derivation->sort_place == SORTS_FIRST
                                              ? compute(derivation, stage, &sorter->rows, err)
                                              : write_rows(derivation, stage, &sorter->rows, err));
    }
    Frame gap = {FRAME_GAP, stage->table, .table = &derivation->view.table,
                 .text = derivation->held_gap};
    join_report(&derivation->join);
    formulas_report_labels(&derivation->computed.formulas);
    return ok && (!gap.text || stage_put(stage, &gap, err)) && outlet_end_own(stage->outlet, err);
}

bool derivation_advance(Derivation *derivation, Stage *stage, Error *err) {
    if (!derivation->input || (derivation->joined.name && !derivation->joined.ended)) {
        return true;
    }
    if (!derivation->ready) {
        derivation->ready = true;
        if (!start_steps(derivation, stage, err) || !catch_up(derivation, stage, err)) {
            return false;
        }
    }
    return !derivation->input_ended || finish(derivation, stage, err);
}

bool derivation_pass(Derivation *derivation, Stage *stage, Frame frame, Error *err) {
    if (!derivation->ready || derivation->sort_place != SORTS_NOT) {
        derivation->held_gap = frame.text ? frame.text : derivation->held_gap;
        return true;
    }
    frame.stream = stage->table;
    frame.table = &derivation->view.table;
    return stage_put(stage, &frame, err);
}

void derivation_free(Derivation *derivation) {
    table_free(&derivation->joined.table);
    computed_free(&derivation->computed);
    held_rows_free(&derivation->waiting);
    join_free(&derivation->join);
    stack_free(&derivation->stack);
    sorter_free(&derivation->sorter);
    view_free(&derivation->view);
}
