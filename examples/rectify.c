/* rectify: a filter of your own, built against the installed library:
 *
 *     cc rectify.c -o rectify $(pkg-config --cflags --libs peck)
 *     simulate bandit --lfp --trials 5 | ./rectify --power 2 | plot-export
 */
#include <base/memory.h>
#include <stream/filter.h>

static double power;
static const Signal *input;
static const Signal *output;

static const Option options[] = {
    {"power", "P", "raise each magnitude to this power", .number = &power, .initial = "1",
     .positive = true},
    {0},
};

static bool start(Stage *stage, const Signal *in, Signal *out, Error *err) {
    (void)stage, (void)err;
    input = in;
    output = out;
    out->type = SAMPLE_FLOAT64;
    for (Channel *channel = out->channels; channel < out->channels + out->channel_count;
         channel++) {
        channel->unit = power == 1 ? channel->unit : intern_format("%s^%g", channel->unit, power);
        channel->gain = 1;
        channel->offset = 0;
    }
    return true;
}

static bool flow(Stage *stage, const Block *block, Error *err) {
    size_t count = block->count * input->channel_count;
    OWNED double *values = NEW(double, count);
    block_values(block, input, values);
    for (size_t i = 0; i < count; i++) {
        values[i] = pow(fabs(values[i]), power);
    }
    Block result = *block;
    result.samples = values;
    return stage_put_block(stage, stage->signal, output, &result, err);
}

int main(int argc, char **argv) {
    static const Filter rectify = {
        .usage = {"rectify", "take the magnitude of each sample", .options = options},
        .signal = {.start = start, .flow = flow},
    };
    return filter_main(&rectify, argc, argv);
}
