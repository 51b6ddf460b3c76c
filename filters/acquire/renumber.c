#include "acquire/renumber.h"

bool holds_parts_of_trials(const Table *table) {
    bool has_parts = false;
    for (size_t c = 0; c < table->column_count; c++) {
        has_parts |= table->columns[c].is_axis;
    }
    size_t trial;
    return has_parts && table_has(table, "trial", &trial) && !table->columns[trial].along;
}

static bool find_places(Renumbering *renumbering) {
    const Catalogue *source = renumbering->source;
    const size_t count = renumbering->places.count == 0 ? source->trial_count : 0;
    for (size_t i = 0; i < count; i++) {
        const uint64_t key = cell_key(source->trials[i]);
        dictionary_add(&renumbering->places, &key, sizeof key);
    }
    return source->trial_count > 0 && source->trial_count == renumbering->places.count;
}

void renumber_trials(Renumbering *renumbering, Table *table, bool keeps_old) {
    size_t column = 0;
    Cell *trials = table_has(table, "trial", &column) ? table->columns[column].cells : NULL;
    if (trials && keeps_old && table_has(table, "source_trial", &column)) {
        memcpy(table->columns[column].cells, trials, table->row_count * sizeof *trials);
    }
    const bool known = find_places(renumbering);
    for (size_t row = 0, place = 0; trials && known && row < table->row_count; row++) {
        const uint64_t key = cell_key(trials[row]);
        const bool found = dictionary_find(&renumbering->places, &key, sizeof key, &place);
        trials[row] = found ? (Cell)(renumbering->trials_before + place + 1) : CELL_MISSING;
    }
}
