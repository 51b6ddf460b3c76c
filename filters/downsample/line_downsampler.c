#include "downsample/line_downsampler.h"

#include "base/memory.h"
#include "downsample/line_fir.h"

typedef struct {
    LineFir *comb; /* NULL when there is none */
    LineFir *low_pass;
} Line;

struct LineDownsampler {
    size_t channel_count;
    Line *lines;
    float *results;
};

LineDownsampler *line_downsampler_new(const Antialias *filter, size_t channel_count, size_t chunk) {
    LineDownsampler *self = NEW(LineDownsampler, 1);
    size_t factor = filter->comb.factor;
    size_t combed = chunk / factor + 1;
    OWNED float *taps = factor > 1 ? comb_response(filter->comb) : NULL;
    Antialias comb = {.step = (double)factor, .tap_count = COMB_ORDER * factor, .taps = taps};
    self->channel_count = channel_count;
    self->lines = NEW(Line, channel_count);
    self->results = NEW(float, (size_t)((double)combed / filter->step) + 2);
    for (size_t c = 0; c < channel_count; c++) {
        /* The comb's first output is number -1, and its middle tap is number 2 factor + 1. */
        self->lines[c].comb = taps ? line_fir_new(&comb, 3 * factor + 1, chunk) : NULL;
        self->lines[c].low_pass = line_fir_new(filter, filter->lead - (taps != NULL), combed);
    }
    return self;
}

void line_downsampler_restart(LineDownsampler *lines) {
    for (Line *line = lines->lines; line < lines->lines + lines->channel_count; line++) {
        if (line->comb) {
            line_fir_restart(line->comb);
        }
        line_fir_restart(line->low_pass);
    }
}

void line_downsampler_free(LineDownsampler *lines) {
    if (lines) {
        for (size_t c = 0; c < lines->channel_count; c++) {
            line_fir_free(lines->lines[c].comb);
            line_fir_free(lines->lines[c].low_pass);
        }
        free(lines->lines);
        free(lines->results);
        free(lines);
    }
}

VECTOR_INLINE void load_as(SampleType type, const Loader *loader, Rows rows, size_t channel,
                           float *line) {
    size_t stride = loader->layout.channel_count;
    double level = loader->levels[channel];
    size_t i = 0;
    if (stride == 1) {
        const double levels[FLOAT_LANES] = {level, level, level, level, level, level, level, level};
        TileLevels along = tile_levels(levels);
        size_t size = sample_size(type);
        for (; i + FLOAT_LANES <= rows.count; i += FLOAT_LANES) {
            *(Floats *)(line + i) = tile_read(type, (const char *)rows.samples + i * size, &along);
        }
    }
    for (; i < rows.count; i++) {
        double sample = sample_at(type, rows.samples, i * stride + channel);
        bool single = layout_output_type((Layout){type}) == SAMPLE_FLOAT32;
        line[i] = single ? (float)sample - (float)level : (float)(sample - level);
    }
}

VECTORISED static void load(const Loader *loader, Rows rows, size_t channel, float *line) {
    WITH_CONSTANT_TYPE(load_as, loader->layout.type, loader, rows, channel, line);
}

VECTORISED static void store(const float *line, size_t count, double level, Layout layout,
                             size_t channel, void *samples) {
    size_t i = 0;
    if (layout.channel_count == 1 && layout.type == SAMPLE_FLOAT32) {
        for (; i + FLOAT_LANES <= count; i += FLOAT_LANES) {
            *(Floats *)((float *)samples + i) = *(const Floats *)(line + i) + (float)level;
        }
    }
    for (; i < count; i++) {
        size_t at = i * layout.channel_count + channel;
        if (layout.type == SAMPLE_FLOAT32) {
            ((float *)samples)[at] = line[i] + (float)level;
        } else {
            ((double *)samples)[at] = line[i] + level;
        }
    }
}

size_t line_downsampler_run(LineDownsampler *lines, const Loader *loader, Rows rows, Batch *batch) {
    size_t count = 0;
    void *out = NULL;
    for (size_t c = 0; c < lines->channel_count; c++) {
        Line line = lines->lines[c];
        load(loader, rows, c, line_fir_extend(line.comb ? line.comb : line.low_pass, rows.count));
        if (line.comb) {
            line_fir_run(line.comb, line_fir_extend(line.low_pass, line_fir_ready(line.comb)));
        }
        count = line_fir_ready(line.low_pass);
        out = c == 0 ? batch_extend(batch, count) : out;
        line_fir_run(line.low_pass, lines->results);
        store(lines->results, count, loader->levels[c], batch->layout, c, out);
    }
    return count;
}
