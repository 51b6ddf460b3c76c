#include "monitor/rigs_json.h"

#include "base/json.h"
#include "base/memory.h"

static json_t *number_or_null(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

/* Null for a text that is not UTF-8, so that one label cannot cost the page the rest. */
static json_t *text_or_null(const char *text) {
    json_t *string = json_string(text);
    return string ? string : json_null();
}

static json_t *history_json(const History *history) {
    json_t *values = json_array();
    for (size_t i = 0; i < history_count(history); i++) {
        json_array_append_new(values, number_or_null(history_at(history, i)));
    }
    return values;
}

static json_t *traces_json(const Traces *traces) {
    json_t *channels = json_array();
    for (const Trace *trace = traces->items; trace < traces->items + traces->count; trace++) {
        json_array_append_new(channels, json_pack("{so so so}", "name", text_or_null(trace->name),
                                                  "low", history_json(&trace->low), "high",
                                                  history_json(&trace->high)));
    }
    return json_pack("{so so}", "step", number_or_null(traces->step_seconds), "channels", channels);
}

static json_t *power_json(const BandHistories *power) {
    json_t *bands = json_array();
    for (size_t i = 0; i < power->count; i++) {
        json_array_append_new(bands, json_pack("{so so}", "name", text_or_null(power->names[i]),
                                               "db", history_json(&power->bands[i])));
    }
    return json_pack("{so so}", "times", history_json(&power->times), "bands", bands);
}

static json_t *rig_json(const WatchedRig *rig) {
    const RigFacts *facts = &rig->facts;
    json_t *object =
        json_pack("{so ss sb so so so s{sI so}}", "name", text_or_null(rig->name), "state",
                  rig_state_name(rig->state), "fault", rig_state_is_fault(rig->state), "detail",
                  text_or_null(rig->detail), "traces", traces_json(&facts->traces), "power",
                  power_json(&facts->power), "learning", "last_trial",
                  (json_int_t)facts->accuracy.total, "accuracy", history_json(&facts->accuracy));
    const RigFigures figures = rig_figures(rig);
    for (size_t i = 0; i < FIGURE_COUNT; i++) {
        json_object_set_new(object, figures.items[i].name, number_or_null(figures.items[i].value));
    }
    return object;
}

char *rigs_json(const Rigs *rigs) {
    enum { DIGITS = 7 };
    OWNED_BY(json_release) json_t *list = json_array();
    for (size_t i = 0; i < rigs->count; i++) {
        json_array_append_new(list, rig_json(&rigs->items[i]));
    }
    char *text = json_dumps(list, JSON_COMPACT | JSON_REAL_PRECISION(DIGITS));
    if (!text) {
        memory_exhausted();
    }
    return text;
}
