#include "dsp/sample_meter.h"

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
