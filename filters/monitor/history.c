#include "monitor/history.h"

#include "base/memory.h"
#include "base/scalar.h"

static const double TRACE_SECONDS = 4;
static const double POWER_STEP_SECONDS = 0.249;
/* At high rates a step's range is taken from this many of its samples, evenly spread. */
enum { MOST_LOOKS = 16 };

void history_add(History *history, double value) {
    history->values[history->total++ % HISTORY_LENGTH] = fabs(value) < 1e30 ? (float)value : NAN;
}

size_t history_count(const History *history) {
    return size_min(history->total, HISTORY_LENGTH);
}

double history_at(const History *history, size_t index) {
    return history->values[(history->total - history_count(history) + index) % HISTORY_LENGTH];
}

double history_recent_mean(const History *history, size_t count) {
    const size_t held = history_count(history);
    const size_t used = size_min(count, held);
    double sum = 0;
    for (size_t i = held - used; i < held; i++) {
        sum += history_at(history, i);
    }
    return used > 0 ? sum / (double)used : NAN;
}

static void choose_traces(Traces *traces, const Signal *signal) {
    for (size_t c = 0; c < signal->channel_count && traces->count < MAX_TRACES; c++) {
        if (!signal->channels[c].auxiliary) {
            traces->items[traces->count++] = (Trace){signal->channels[c].name, c, {NAN, NAN}};
        }
    }
}

static void widen_step(Traces *traces, const double *values) {
    for (Trace *trace = traces->items; trace < traces->items + traces->count; trace++) {
        trace->step.from = fmin(trace->step.from, values[trace->channel]);
        trace->step.to = fmax(trace->step.to, values[trace->channel]);
    }
}

static void end_step(Traces *traces) {
    for (Trace *trace = traces->items; trace < traces->items + traces->count; trace++) {
        history_add(&trace->low, trace->step.from);
        history_add(&trace->high, trace->step.to);
        trace->step = (Interval){NAN, NAN};
    }
    traces->filled = 0;
}

void traces_add(Traces *traces, const Signal *signal, const Block *block) {
    if (traces->count == 0) {
        choose_traces(traces, signal);
    }
    const size_t step = (size_t)fmin(1e9, ceil(signal->rate * TRACE_SECONDS / HISTORY_LENGTH));
    const size_t stride = (step + MOST_LOOKS - 1) / MOST_LOOKS;
    traces->step_seconds = (double)step / signal->rate;
    OWNED double *values = NEW(double, signal->channel_count);
    for (size_t row = 0; row < block->count; row++) {
        if (traces->filled % stride == 0) {
            const char *samples = (const char *)block->samples + row * signal_row_size(signal);
            block_values(&(Block){.count = 1, .samples = samples}, signal, values);
            widen_step(traces, values);
        }
        if (++traces->filled >= step) {
            end_step(traces);
        }
    }
}

static void choose_bands(BandHistories *power, const Table *table) {
    for (size_t c = 0; c < table->column_count && power->count < MAX_BANDS; c++) {
        const char *name = table->columns[c].name;
        const char *suffix = strrchr(name, '_');
        if (suffix && strcmp(suffix, "_power") == 0) {
            power->names[power->count] = intern_bytes(name, (size_t)(suffix - name));
            power->columns[power->count++] = c;
        }
    }
}

void band_histories_add(BandHistories *power, const Table *table) {
    if (power->count == 0) {
        choose_bands(power, table);
    }
    for (size_t row = 0; row < table->row_count; row++) {
        const double time = table_cell_or(table, "time", row, CELL_MISSING);
        if (!isfinite(time) ||
            (power->times.total > 0 && fabs(time - power->last_time) < POWER_STEP_SECONDS)) {
            continue;
        }
        /* A clock that goes back carries on from where the last one stopped. */
        if (power->times.total == 0 || time < power->last_time) {
            power->first_time += time - power->last_time;
        }
        power->last_time = time;
        history_add(&power->times, time - power->first_time);
        for (size_t i = 0; i < power->count; i++) {
            history_add(&power->bands[i], 10 * log10(table->columns[power->columns[i]].cells[row]));
        }
    }
}
