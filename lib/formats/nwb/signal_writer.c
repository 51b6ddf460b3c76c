#include "formats/nwb/objects.h"
#include "formats/provenance_text.h"

#define DEVICE "/general/devices/amplifier"
#define EPHYS "/general/extracellular_ephys"
#define ELECTRODES EPHYS "/electrodes"
#define GROUP_NAME "all_electrodes"
#define VOLTS_PER_MICROVOLT 1e-6

/* The channels that share a dataset. */
typedef struct {
    const char *path;
    size_t count;
    size_t *channels;
    bool electrical;
    bool scaled; /* it holds values, since its channels' offsets would not fit one attribute */
} NwbSeries;

typedef struct {
    Hierarchy *file;
    const Capture *capture;
    size_t count;
    NwbSeries *series;
    const char *timestamps; /* NULL where the rate gives every time */
} Acquisition;

static const char *child(const NwbSeries *series, const char *name) {
    return intern_format("%s/%s", series->path, name);
}

static Array data_of(const NwbSeries *series, SampleType stored, size_t rows, const void *values) {
    return (Array){hdf5_sample_type(series->scaled ? SAMPLE_FLOAT64 : stored),
                   series->electrical ? 2 : 1,
                   {rows, series->count},
                   values};
}

static void add_electrodes(Hierarchy *file, const Signal *signal, const NwbSeries *series) {
    hierarchy_group(file, "/general/devices");
    hierarchy_group(file, DEVICE);
    nwb_type(file, DEVICE, NWB_CORE, "Device", NULL);
    hierarchy_group(file, EPHYS);
    hierarchy_group(file, EPHYS "/" GROUP_NAME);
    nwb_type(file, EPHYS "/" GROUP_NAME, NWB_CORE, "ElectrodeGroup", "every neural channel");
    nwb_text(file, EPHYS "/" GROUP_NAME, "location", "unknown");
    hierarchy_link(file, EPHYS "/" GROUP_NAME "/device", DEVICE);

    size_t count = series->count;
    OWNED hobj_ref_t *groups = NEW(hobj_ref_t, count);
    OWNED const char **texts = NEW(const char *, 3 * count);
    for (size_t i = 0; i < count; i++) {
        groups[i] = hierarchy_reference(file, EPHYS "/" GROUP_NAME);
        texts[i] = "unknown";
        texts[count + i] = GROUP_NAME;
        texts[2 * count + i] = signal->channels[series->channels[i]].name;
    }
    const char *names[] = {"location", "group_name", "channel_name", "group"};
    hierarchy_group(file, ELECTRODES);
    nwb_type(file, ELECTRODES, NWB_COMMON, "DynamicTable", "the neural channels");
    for (size_t c = 0; c < 3; c++) {
        nwb_column(file, ELECTRODES, names[c], names[c],
                   ARRAY_OF(file->text, count, texts + c * count));
    }
    nwb_column(file, ELECTRODES, "group", "group",
               ARRAY_OF(*hdf5.H5T_STD_REF_OBJ_g, count, groups));
    nwb_finish_table(file, ELECTRODES, &(Names){.count = COUNT_OF(names), .items = names}, count);
}

static void add_channel_details(Hierarchy *file, const Signal *signal, const NwbSeries *series) {
    OWNED int32_t *rows = NEW(int32_t, series->count);
    OWNED double *gains = NEW(double, series->count);
    for (size_t i = 0; i < series->count; i++) {
        rows[i] = (int32_t)i;
        gains[i] = series->scaled ? 1 : signal->channels[series->channels[i]].gain;
    }
    add_electrodes(file, signal, series);
    const char *path = child(series, "electrodes");
    hobj_ref_t table = hierarchy_reference(file, ELECTRODES);
    hierarchy_dataset(file, path, ARRAY_OF(*hdf5.H5T_NATIVE_INT32_g, series->count, rows));
    nwb_type(file, path, NWB_COMMON, "DynamicTableRegion", "the electrode of each column");
    hierarchy_attribute(file, path, "table", SINGLE(*hdf5.H5T_STD_REF_OBJ_g, &table));
    path = child(series, "channel_conversion");
    hierarchy_dataset(file, path, ARRAY_OF(*hdf5.H5T_NATIVE_DOUBLE_g, series->count, gains));
    hierarchy_attribute(file, path, "axis", SINGLE_INT(1));
}

static void add_times(Acquisition *acquisition, const NwbSeries *series) {
    Hierarchy *file = acquisition->file;
    const Capture *capture = acquisition->capture;
    if (acquisition->timestamps) {
        hierarchy_link(file, child(series, "timestamps"), acquisition->timestamps);
        return;
    }
    const char *path = child(series, capture->stretch_count > 1 ? "timestamps" : "starting_time");
    if (capture->stretch_count > 1) {
        acquisition->timestamps = path;
        hierarchy_dataset(file, path,
                          ARRAY_OF(*hdf5.H5T_NATIVE_DOUBLE_g, capture->row_count, NULL));
        hierarchy_attribute(file, path, "interval", SINGLE_INT(1));
    } else {
        double start =
            capture->row_count > 0 ? block_time(capture->stretches, capture->signal, 0) : 0;
        hierarchy_dataset(file, path, SINGLE_DOUBLE(start));
        hierarchy_attribute(file, path, "rate", SINGLE_DOUBLE(capture->signal->rate));
    }
    nwb_text(file, path, "unit", "seconds");
}

static void add_series(Acquisition *acquisition, const NwbSeries *series) {
    Hierarchy *file = acquisition->file;
    const Signal *signal = acquisition->capture->signal;
    const Channel *first = &signal->channels[series->channels[0]];
    bool voltage = strcmp(first->unit, "uV") == 0;
    double scale = voltage ? VOLTS_PER_MICROVOLT : 1;
    hierarchy_group(file, series->path);
    nwb_type(file, series->path, NWB_CORE, series->electrical ? "ElectricalSeries" : "TimeSeries",
             series->electrical ? "the neural channels" : first->name);
    if (first->auxiliary) {
        nwb_text(file, series->path, "comments", "auxiliary");
    }
    const char *data = child(series, "data");
    hierarchy_dataset(file, data,
                      data_of(series, signal->type, acquisition->capture->row_count, NULL));
    nwb_text(file, data, "unit", voltage ? "volts" : *first->unit ? first->unit : "n/a");
    hierarchy_attribute(file, data, "conversion",
                        SINGLE_DOUBLE(series->electrical ? scale : scale * first->gain));
    hierarchy_attribute(file, data, "offset",
                        SINGLE_DOUBLE(series->scaled ? 0 : scale * first->offset));
    hierarchy_attribute(file, data, "resolution", SINGLE_DOUBLE(-1));
    add_times(acquisition, series);
    if (series->electrical) {
        add_channel_details(file, signal, series);
    }
}

static bool write_part(void *context, const Replay *part, Error *err) {
    (void)err;
    const Acquisition *acquisition = context;
    const Signal *signal = part->signal;
    size_t rows = part->block.count;
    OWNED char *gathered = NEW(char, (rows * signal->channel_count * sizeof(double)));
    for (size_t s = 0; s < acquisition->count && !acquisition->file->failed; s++) {
        const NwbSeries *series = &acquisition->series[s];
        samples_gather(series->scaled ? part->values : part->block.samples, rows,
                       signal->channel_count,
                       series->scaled ? sizeof(double) : sample_size(signal->type),
                       series->channels, series->count, gathered);
        hierarchy_put_rows(acquisition->file, child(series, "data"), part->rows_before,
                           data_of(series, signal->type, rows, gathered));
    }
    if (acquisition->timestamps) {
        hierarchy_put_rows(acquisition->file, acquisition->timestamps, part->rows_before,
                           ARRAY_OF(*hdf5.H5T_NATIVE_DOUBLE_g, rows, part->times));
    }
    return true;
}

static bool is_electrode(const Channel *channel) {
    return !channel->auxiliary && strcmp(channel->unit, "uV") == 0;
}

bool nwb_signal(Hierarchy *file, const char *name, const Capture *capture, Error *err) {
    const Signal *signal = capture->signal;
    OWNED size_t *order = NEW(size_t, signal->channel_count);
    OWNED NwbSeries *series = NEW(NwbSeries, signal->channel_count + 1);
    OWNED_BY(dictionary_free) Dictionary taken = {0};
    Acquisition acquisition = {file, capture, 0, series, NULL};
    NwbSeries neural = {intern_format("/acquisition/%s", name_unique(&taken, nwb_name(name))), 0,
                        order, true, false};
    for (size_t c = 0; c < signal->channel_count; c++) {
        if (is_electrode(&signal->channels[c])) {
            order[neural.count++] = c;
            neural.scaled = neural.scaled || signal->channels[c].offset != 0;
        }
    }
    if (neural.count > 0) {
        series[acquisition.count++] = neural;
    }
    for (size_t c = 0, next = neural.count; c < signal->channel_count; c++) {
        if (!is_electrode(&signal->channels[c])) {
            const char *own = name_unique(&taken, nwb_name(signal->channels[c].name));
            order[next] = c;
            series[acquisition.count++] =
                (NwbSeries){intern_format("/acquisition/%s", own), 1, &order[next++], false, false};
        }
    }
    for (size_t s = 0; s < acquisition.count; s++) {
        add_series(&acquisition, &series[s]);
    }
    return capture_replay(capture, 1, write_part, &acquisition, err);
}
