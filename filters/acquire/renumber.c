#include "acquire/renumber.h"

bool holds_parts_of_trials(const Table *table) {
    bool has_parts = false;
    for (size_t c = 0; c < table->column_count; c++) {
        has_parts |= table->columns[c].is_axis;
    }
    size_t trial;
    return has_parts && table_has(table, "trial", &trial) && !table->columns[trial].along;
}

void renumber_trials(Table *table, const Catalogue *source, size_t trials_before, bool keeps_old) {
    size_t column = 0;
    Cell *trials = table_has(table, "trial", &column) ? table->columns[column].cells : NULL;
    if (trials && keeps_old && table_has(table, "source_trial", &column)) {
        memcpy(table->columns[column].cells, trials, table->row_count * sizeof *trials);
    }
    const bool known = source->trial_count > 0 && source->trial_count == source->trials.count;
    for (size_t row = 0, place = 0; trials && known && row < table->row_count; row++) {
        const uint64_t key = cell_key(trials[row]);
        const bool found = dictionary_find(&source->trials, &key, sizeof key, &place);
        trials[row] = found ? (Cell)(trials_before + place + 1) : CELL_MISSING;
    }
}
