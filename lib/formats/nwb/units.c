#include "formats/nwb/units.h"

enum { STEP = 1 << 16 };

static bool add_train(Recording *recording, const NwbDataset *times, Slab rows, Cell neuron,
                      Error *err) {
    SpikeTrain *train = spikes_add_train(&recording->spikes, neuron, 1);
    OWNED double *values = NEW(double, size_min(rows.rows, STEP));
    for (size_t done = 0; done < rows.rows; done += STEP) {
        const size_t count = size_min(STEP, rows.rows - done);
        if (!dataset_read(times, SAMPLE_FLOAT64, (Slab){rows.first_row + done, count, 0, 1}, values,
                          err)) {
            return false;
        }
        spike_train_add(train, &recording->reader.options.selection, values, count);
    }
    return true;
}

/* The index has, for each unit, where its times end. */
static bool add_trains(Recording *recording, const NwbDataset *times, const NwbDataset *index,
                       const Table *units, Error *err) {
    OWNED Cell *ends = NEW(Cell, index->rows);
    if (!dataset_read_cells(index, ends, err)) {
        return false;
    }
    for (size_t unit = 0, first = 0; unit < index->rows; first = (size_t)ends[unit++]) {
        if (!(ends[unit] >= (double)first && ends[unit] <= (double)times->rows)) {
            return FAIL(err, "%s is damaged", index->path);
        }
        const Cell neuron = units->columns[0].cells[unit];
        if (!add_train(recording, times, (Slab){first, (size_t)ends[unit] - first}, neuron, err)) {
            return false;
        }
    }
    return true;
}

bool nwb_add_spikes(Recording *recording, hid_t file, Table *units, Error *err) {
    OWNED_BY(dataset_close) NwbDataset times = {0};
    OWNED_BY(dataset_close) NwbDataset index = {0};
    if (!dataset_open(&times, file, NWB_UNITS "/spike_times", err) ||
        !dataset_open(&index, file, NWB_UNITS "/spike_times_index", err)) {
        return false;
    }
    if (units->column_count == 0 || !dataset_is_column(&times) || !dataset_is_column(&index) ||
        index.rows != units->row_count) {
        return FAIL(err, NWB_UNITS " has no spike times for each id");
    }
    if (!table_has(units, "neuron", NULL)) {
        units->columns[0].name = intern("neuron");
    }
    const bool added = add_trains(recording, &times, &index, units, err);
    if (!added) {
        spikes_free(&recording->spikes);
    }
    return added;
}
