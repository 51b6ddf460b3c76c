#include "dsp/sample_estimator.h"

static void record_samples(SpectralEstimator *estimator, Rows rows, bool fresh) {
    SampleEstimator *self = (SampleEstimator *)estimator;
    const EstimatorPlan *plan = &estimator->plan;
    if (fresh) {
        loader_find_levels(&self->loader, rows.samples);
    }
    tiles_load(&self->tiles, 0, &self->loader, rows);
    for (size_t track = 0; track < plan->channel_count; track++) {
        size_t channel = plan->channels[track];
        const Floats *tile = self->tiles.rows + channel / FLOAT_LANES * self->tiles.capacity;
        ring_write(&estimator->ring, track, (const float *)tile + channel % FLOAT_LANES,
                   FLOAT_LANES, rows.count);
    }
    estimator->ring.end += (int64_t)rows.count;
}

void sample_estimator_init(SampleEstimator *estimator, const EstimatorPlan *plan) {
    size_t channel_count = plan->layout.channel_count;
    *estimator = (SampleEstimator){
        .estimator = {*plan, ring_new(plan->channel_count, plan->capacity), record_samples, NULL,
                      NULL},
        .tiles = tiles_new(channel_count, tiles_chunk(channel_count)),
        .loader = loader_new(plan->layout),
    };
}

void sample_estimator_release(SampleEstimator *estimator) {
    ring_free(&estimator->estimator.ring);
    tiles_free(&estimator->tiles);
    loader_free(&estimator->loader);
}
