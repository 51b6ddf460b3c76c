#include "analysis/export/excerpt.h"

#include "base/memory.h"
#include "cli/report.h"
#include "export/capture.h"

/* The columns of a signal seen as a table. */
enum { TIME, CLOCK, FIRST_CHANNEL };

static bool is_picked(const Excerpt *excerpt, size_t column) {
    for (size_t c = 0; c < excerpt->chosen.column_count; c++) {
        if (excerpt->picks[c] == column) {
            return true;
        }
    }
    return false;
}

static void pick(Excerpt *excerpt, size_t column) {
    excerpt->picks[excerpt->chosen.column_count] = column;
    excerpt->chosen.columns[excerpt->chosen.column_count++] = excerpt->all.columns[column];
    if (excerpt->source && column >= FIRST_CHANNEL) {
        Signal *signal = &excerpt->signal;
        excerpt->channels[signal->channel_count] = column - FIRST_CHANNEL;
        signal->channels[signal->channel_count++] =
            excerpt->source->channels[column - FIRST_CHANNEL];
    }
}

static void start_signal(Excerpt *excerpt, const Signal *source) {
    excerpt->source = source;
    excerpt->signal = signal_copy(source);
    excerpt->signal.channel_count = 0;
    excerpt->channels = NEW(size_t, source->channel_count);
    table_add_column(&excerpt->all, "time", "s");
    table_add_column(&excerpt->all, CLOCK_COLUMN, "");
    for (size_t c = 0; c < source->channel_count; c++) {
        table_add_column(&excerpt->all, source->channels[c].name, source->channels[c].unit);
    }
}

static bool pick_columns(Excerpt *excerpt, const Names *columns, Error *err) {
    const Table *all = &excerpt->all;
    excerpt->picks = NEW(size_t, all->column_count);
    excerpt->chosen.columns = NEW(Column, all->column_count);
    if (excerpt->source) {
        pick(excerpt, TIME);
    }
    for (size_t i = 0; i < columns->count; i++) {
        size_t column;
        if (!table_find(all, columns->items[i], &column, err)) {
            return false;
        }
        if (!is_picked(excerpt, column)) {
            pick(excerpt, column);
        }
    }
    size_t first = excerpt->source ? FIRST_CHANNEL : 0;
    for (size_t column = first; columns->count == 0 && column < all->column_count; column++) {
        pick(excerpt, column);
    }
    return true;
}

bool excerpt_start(Excerpt *excerpt, const Frame *declaration, const Names *columns,
                   const char *where, Error *err) {
    if (declaration->signal) {
        start_signal(excerpt, declaration->signal);
    } else {
        table_add_columns_of(&excerpt->all, declaration->table);
    }
    if (where) {
        excerpt->where = expression_compile(where, &excerpt->all, err);
    }
    return (!where || excerpt->where) && pick_columns(excerpt, columns, err);
}

void excerpt_free(Excerpt *excerpt) {
    table_free(&excerpt->all);
    expression_free(excerpt->where);
    signal_free(&excerpt->signal);
    free(excerpt->picks);
    free(excerpt->chosen.columns);
    free(excerpt->channels);
    free(excerpt->values);
    free(excerpt->samples);
}

static bool choose_rows(Excerpt *excerpt, Error *err) {
    Table *all = &excerpt->all;
    if (excerpt->where && !expression_select(excerpt->where, all, err)) {
        return false;
    }
    excerpt->chosen.row_count = all->row_count;
    for (size_t c = 0; c < excerpt->chosen.column_count; c++) {
        excerpt->chosen.columns[c].cells = all->columns[excerpt->picks[c]].cells;
    }
    return true;
}

bool excerpt_take_rows(Excerpt *excerpt, Inlet *inlet, Error *err) {
    table_drop_rows(&excerpt->all, excerpt->all.row_count);
    return inlet_rows(inlet, &excerpt->all, err) && choose_rows(excerpt, err);
}

static void tabulate(Excerpt *excerpt, const Block *block) {
    const Signal *source = excerpt->source;
    Table *all = &excerpt->all;
    RESERVE(excerpt->values, excerpt->value_capacity, block->count * source->channel_count);
    block_values(block, source, excerpt->values);
    table_drop_rows(all, all->row_count);
    table_extend(all, block->count, all->column_count);
    for (size_t row = 0; row < block->count; row++) {
        all->columns[TIME].cells[row] = block_time(block, source, row);
        all->columns[CLOCK].cells[row] = (Cell)block->clock;
        for (size_t c = 0; c < source->channel_count; c++) {
            double value = excerpt->values[row * source->channel_count + c];

            all->columns[FIRST_CHANNEL + c].cells[row] = cell_of_number(value);
        }
    }
}

bool excerpt_take_block(Excerpt *excerpt, const Block *block, bool as_rows, Error *err) {
    excerpt->clock_count += block->clock != excerpt->block.clock;
    bool second_clock = block->clock != excerpt->block.clock && excerpt->clock_count == 2;
    if (as_rows && second_clock && !is_picked(excerpt, CLOCK)) {
        WARN("time starts again on another clock; name " CLOCK_COLUMN " in --columns to see where");
    }
    excerpt->block = *block;
    excerpt->next_row = 0;
    if (!as_rows && !excerpt->where) {
        return true;
    }
    tabulate(excerpt, block);
    return choose_rows(excerpt, err);
}

static const void *gather_channels(Excerpt *excerpt, const char *rows, size_t count) {
    const Signal *signal = &excerpt->signal;
    RESERVE(excerpt->samples, excerpt->sample_capacity, count * signal_row_size(signal));
    samples_gather(rows, count, excerpt->source->channel_count, sample_size(signal->type),
                   excerpt->channels, signal->channel_count, excerpt->samples);
    return excerpt->samples;
}

static bool has_every_channel(const Excerpt *excerpt) {
    for (size_t c = 0; c < excerpt->signal.channel_count; c++) {
        if (excerpt->channels[c] != c) {
            return false;
        }
    }
    return excerpt->signal.channel_count == excerpt->source->channel_count;
}

bool excerpt_next_run(Excerpt *excerpt, Block *run) {
    const Block *block = &excerpt->block;
    const size_t *kept = excerpt->where ? excerpt->all.kept : NULL;
    size_t total = excerpt->where ? excerpt->all.row_count : block->count;
    size_t from = excerpt->next_row;
    if (from == total) {
        return false;
    }
    size_t count = kept ? 1 : total;
    while (kept && from + count < total && kept[from + count] == kept[from] + count) {
        count++;
    }
    excerpt->next_row += count;
    size_t first = kept ? kept[from] - excerpt->all.rows_before : 0;
    const char *rows = (const char *)block->samples + first * signal_row_size(excerpt->source);
    *run = *block;
    run->start += (int64_t)first;
    run->count = count;
    run->samples = has_every_channel(excerpt) ? rows : gather_channels(excerpt, rows, count);
    return true;
}
