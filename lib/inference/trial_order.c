#include "inference/trial_order.h"

#include "base/memory.h"

static bool is_new(Dictionary *seen, const Cell *row, Cell trial) {
    const uint64_t key[] = {cell_key(row[PLACE_UNIT]), cell_key(row[PLACE_SESSION]),
                            cell_key(trial)};
    size_t known = seen->count;
    return dictionary_add(seen, key, sizeof key) == known;
}

/* Whether a trial's number falls within a session, or a session is taken up again. */
static bool goes_back(const CellReader *reader) {
    OWNED_BY(dictionary_free) Dictionary sessions = {0};
    for (size_t i = 0; i < reader->count && reader->rows[i][PLACE_UNIT] != NO_UNIT; i++) {
        const Cell *row = reader->rows[i];
        const Cell *before = reader->rows[i > 0 ? i - 1 : 0];
        bool goes_on = i > 0 && row[PLACE_UNIT] == before[PLACE_UNIT] &&
                       cell_equal(row[PLACE_SESSION], before[PLACE_SESSION]);
        if (goes_on ? row[PLACE_TRIAL] < before[PLACE_TRIAL] : !is_new(&sessions, row, 0)) {
            return true;
        }
    }
    return false;
}

/* Numbers that recur have started afresh, as in each block, and so say nothing of the order. */
static bool numbers_are_distinct(const CellReader *reader) {
    OWNED_BY(dictionary_free) Dictionary trials = {0};
    for (size_t i = 0; i < reader->count && reader->rows[i][PLACE_UNIT] != NO_UNIT; i++) {
        if (!is_new(&trials, reader->rows[i], reader->rows[i][PLACE_TRIAL])) {
            return false;
        }
    }
    return true;
}

bool trial_order_check(const CellReader *reader, Error *err) {
    const Collection *collection = reader->collection;
    if (collection->trial_column == NO_COLUMN || !goes_back(reader) ||
        !numbers_are_distinct(reader)) {
        return true;
    }
    return FAIL(err,
                "the rows are not in order of time; put them through derive --sort %strial, or "
                "rename the column trial if it does not count trials",
                collection->session_column == NO_COLUMN
                    ? ""
                    : intern_format("%s,", collection->inference->session));
}
