#include "dsp/methods.h"

#include "base/memory.h"

Reach meter_reach(const MeterPlan *plan, size_t band) {
    switch (plan->method) {
    case METER_WELCH:
        return (Reach){0, 0};
    case METER_CAUSAL:
        return causal_reach(plan, band);
    default:
        return filter_bank_reach(plan, band);
    }
}

size_t meter_track_count(const MeterPlan *plan) {
    return plan->method == METER_CAUSAL ? meter_output_count(plan) * plan->band_count
                                        : plan->channel_count;
}

bool meter_resolves(const MeterPlan *plan, size_t band) {
    return plan->method != METER_WELCH || welch_resolves(plan, band);
}

Meter *meter_new(const MeterPlan *plan) {
    switch (plan->method) {
    case METER_WELCH:
        return welch_new(plan);
    case METER_CAUSAL:
        return causal_new(plan);
    default:
        return filter_bank_new(plan);
    }
}

Interval meter_band_edges(const MeterPlan *plan, size_t band) {
    Interval edges = plan->bands[band];
    double half = edges.from < edges.to ? 0 : fmin(plan->resolution, edges.from) / 2;
    return (Interval){edges.from - half, fmin(edges.to + half, plan->rate / 2)};
}

static void record_samples(Meter *meter, Rows rows, bool fresh) {
    SampleMeter *self = (SampleMeter *)meter;
    const MeterPlan *plan = &meter->plan;
    if (fresh) {
        loader_find_levels(&self->loader, rows.samples);
    }
    strips_load(&self->strips, 0, &self->loader, rows);
    for (size_t track = 0; track < plan->channel_count; track++) {
        size_t channel = plan->channels[track];
        const Floats *strip = self->strips.rows + channel / FLOAT_LANES * self->strips.capacity;
        tape_write(&meter->tape, track, (const float *)strip + channel % FLOAT_LANES, FLOAT_LANES,
                   rows.count);
    }
    meter->tape.end += (int64_t)rows.count;
}

void sample_meter_init(SampleMeter *meter, const MeterPlan *plan) {
    size_t channel_count = plan->layout.channel_count;
    *meter = (SampleMeter){
        .meter = {*plan, tape_new(plan->channel_count, plan->capacity), record_samples, NULL, NULL},
        .strips = strips_new(channel_count, strips_chunk(channel_count)),
        .loader = loader_new(plan->layout),
    };
}

void sample_meter_release(SampleMeter *meter) {
    tape_free(&meter->meter.tape);
    strips_free(&meter->strips);
    loader_free(&meter->loader);
}
