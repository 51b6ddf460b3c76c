#include "table/episodes.h"

#include "base/memory.h"
#include "table/cells.h"

bool episodes_init(Episodes *episodes, const Table *table, const Names *by, const Names *reset,
                   Error *err) {
    *episodes = (Episodes){0};
    episodes->guards_runs =
        by->count == 0 && reset->count == 0 && table_has(table, "run", &episodes->run_column);
    if (groups_init(&episodes->groups, table, by, err) &&
        groups_init(&episodes->resets, table, reset, err)) {
        return true;
    }
    episodes_free(episodes);
    return false;
}

static bool check_run(Episodes *episodes, const Table *table, size_t row, bool first, Error *err) {
    Cell run = table->columns[episodes->run_column].cells[row];
    if (first) {
        episodes->first_run = run;
    }
    return cell_equal(run, episodes->first_run) ||
           FAIL(err,
                "row %zu starts another run; give --by run to keep the runs apart, or "
                "--reset run to start afresh at each",
                table_row_number(table, row));
}

bool episodes_step(Episodes *episodes, const Table *table, size_t row, EpisodeStep *step,
                   Error *err) {
    size_t known = groups_count(&episodes->groups);
    step->group = groups_of_row(&episodes->groups, table, row);
    step->fresh = step->group == known;
    if (!groups_check_count(&episodes->groups, err)) {
        return false;
    }
    if (episodes->resets.column_count > 0) {
        size_t reset = groups_of_row(&episodes->resets, table, row);
        RESERVE(episodes->latest_reset, episodes->capacity, step->group + 1);
        step->fresh = step->fresh || episodes->latest_reset[step->group] != reset;
        episodes->latest_reset[step->group] = reset;
    }
    return !episodes->guards_runs || check_run(episodes, table, row, step->fresh, err);
}

size_t episodes_extent(const Episodes *episodes, const Table *table, size_t row) {
    size_t most = table->row_count - row;
    if (episodes->guards_runs) {
        return cells_repeats(table->columns[episodes->run_column].cells + row, most);
    }
    most = groups_extent(&episodes->groups, table, row, most);
    return groups_extent(&episodes->resets, table, row, most);
}

void episodes_free(Episodes *episodes) {
    groups_free(&episodes->groups);
    groups_free(&episodes->resets);
    free(episodes->latest_reset);
    *episodes = (Episodes){0};
}
