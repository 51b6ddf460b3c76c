#include "formats/nwb/data.h"

#include "base/limits.h"
#include "base/scalar.h"
#include "formats/fields.h"

/* HDF5 makes up the values that were never written, so a small file can promise any number. */
static bool is_all_there(NwbDataset *dataset, hid_t space, const hsize_t *shape) {
    HDF5_OWNED hid_t properties = hdf5.H5Dget_create_plist(dataset->id);
    hsize_t chunk[H5S_MAX_RANK];
    double needed = 1;
    if (hdf5.H5Pget_layout(properties) == H5D_CHUNKED &&
        hdf5.H5Pget_chunk(properties, H5S_MAX_RANK, chunk) == dataset->rank) {
        for (int i = 0; i < dataset->rank; i++) {
            needed *= ceil((double)shape[i] / (double)chunk[i]);
        }
        dataset->chunk_rows = chunk[0];
        dataset->chunk_columns = dataset->rank > 1 ? size_min(chunk[1], shape[1]) : 1;
        hsize_t present = 0;
        return needed == 0 || (hdf5.H5Dget_num_chunks(dataset->id, space, &present) >= 0 &&
                               (double)present >= needed);
    }
    for (int i = 0; i < dataset->rank; i++) {
        needed *= (double)shape[i];
    }
    return (double)hdf5.H5Dget_storage_size(dataset->id) >= needed;
}

bool dataset_open(NwbDataset *dataset, hid_t file, const char *path, Error *err) {
    *dataset = (NwbDataset){.path = path, .id = hdf5.H5Dopen2(file, path, H5P_DEFAULT)};
    if (dataset->id < 0) {
        return hdf5.H5Lexists(file, path, H5P_DEFAULT) <= 0 ||
               FAIL(err, "%s is damaged, or is in another file that is missing", path);
    }
    HDF5_OWNED hid_t space = hdf5.H5Dget_space(dataset->id);
    hsize_t shape[H5S_MAX_RANK] = {1, 1};
    dataset->rank = hdf5.H5Sget_simple_extent_dims(space, shape, NULL);
    dataset->rows = shape[0];
    dataset->columns = dataset->chunk_columns = shape[1];
    dataset->chunk_rows = 1;
    dataset->count = (size_t)hdf5.H5Sget_simple_extent_npoints(space);
    dataset->type = hdf5.H5Dget_type(dataset->id);
    dataset->kind = hdf5.H5Tget_class(dataset->type);
    return (dataset->rank >= 0 && is_all_there(dataset, space, shape)) ||
           FAIL(err, "%s lacks some of its %zu rows", path, dataset->rows);
}

void dataset_close(NwbDataset *dataset) {
    hdf5_release(&dataset->type);
    hdf5_release(&dataset->id);
}

bool dataset_element(const NwbDataset *dataset, Element *element) {
    const bool whole = dataset->kind == H5T_INTEGER;
    *element = (Element){hdf5.H5Tget_size(dataset->type), ELEMENT_FLOAT,
                         hdf5.H5Tget_order(dataset->type) == H5T_ORDER_BE};
    if (whole) {
        element->kind =
            hdf5.H5Tget_sign(dataset->type) == H5T_SGN_NONE ? ELEMENT_UNSIGNED : ELEMENT_SIGNED;
    }
    return (whole || dataset->kind == H5T_FLOAT) && element_is_known(*element);
}

off_t dataset_offset(const NwbDataset *dataset, const char *name) {
    const size_t size = strlen(name) + 2;
    OWNED char *holder = NEW(char, size);
    const haddr_t address = hdf5.H5Dget_offset(dataset->id);
    const bool here = hdf5.H5Fget_name(dataset->id, holder, size) >= 0 && strcmp(holder, name) == 0;
    return here && address != HADDR_UNDEF ? (off_t)address : -1;
}

static bool read_as(const NwbDataset *dataset, hid_t type, Slab slab, void *rows, Error *err) {
    const hsize_t start[] = {slab.first_row, slab.first_column};
    const hsize_t shape[] = {slab.rows, slab.columns};
    HDF5_OWNED hid_t stored = hdf5.H5Dget_space(dataset->id);
    HDF5_OWNED hid_t wanted = hdf5.H5Screate_simple(dataset->rank == 2 ? 2 : 1, shape, NULL);
    const bool selected =
        dataset->rank == 0 ||
        (dataset->rank <= 2 &&
         hdf5.H5Sselect_hyperslab(stored, H5S_SELECT_SET, start, NULL, shape, NULL) >= 0);
    return slab.rows == 0 ||
           (selected && hdf5.H5Dread(dataset->id, type, wanted, stored, H5P_DEFAULT, rows) >= 0) ||
           FAIL(err, "%s is damaged, or is compressed by a filter that HDF5_PLUGIN_PATH lacks",
                dataset->path);
}

bool dataset_read(const NwbDataset *dataset, SampleType type, Slab slab, void *rows, Error *err) {
    return read_as(dataset, hdf5_sample_type(type), slab, rows, err);
}

bool dataset_is_column(const NwbDataset *dataset) {
    const H5T_class_t kind = dataset->kind;
    return dataset->id > 0 && dataset->rank <= 1 &&
           (kind == H5T_INTEGER || kind == H5T_FLOAT || kind == H5T_ENUM ||
            (kind == H5T_STRING && hdf5.H5Tget_size(dataset->type) <= MAX_LABEL_BYTES));
}

/* An item that was read is the text itself, or points to one that HDF5 has allocated. */
static const char *take_text(hid_t type, const unsigned char *items, size_t index) {
    const size_t size = hdf5.H5Tget_size(type);
    if (hdf5.H5Tis_variable_str(type) <= 0) {
        return field_line(items + index * size, size);
    }
    unsigned char *own;
    memcpy(&own, items + index * sizeof own, sizeof own);
    const char *text = own != NULL ? field_line(own, SIZE_MAX) : intern("");
    hdf5.H5free_memory(own);
    return text;
}

static bool read_array(const NwbDataset *dataset, Cell *cells, Error *err) {
    const bool texts = dataset->kind == H5T_STRING && hdf5.H5Tis_variable_str(dataset->type) > 0;
    OWNED unsigned char *items = texts ? memory_new(dataset->count, sizeof(char *)) : NULL;
    if (dataset->count > 0 &&
        hdf5.H5Dread(dataset->id, texts ? dataset->type : *hdf5.H5T_NATIVE_DOUBLE_g, H5S_ALL,
                     H5S_ALL, H5P_DEFAULT, texts ? (void *)items : cells) < 0) {
        return FAIL(err, "%s is damaged", dataset->path);
    }
    for (size_t i = 0; i < dataset->count; i++) {
        cells[i] =
            texts ? cell_of_text(take_text(dataset->type, items, i)) : cell_of_number(cells[i]);
    }
    return true;
}

bool dataset_read_cells(const NwbDataset *dataset, Cell *cells, Error *err) {
    if (dataset->rank > 1) {
        return read_array(dataset, cells, err);
    }
    if (dataset->kind != H5T_STRING) {
        const bool read =
            dataset_read(dataset, SAMPLE_FLOAT64, (Slab){0, dataset->rows, 0, 1}, cells, err);
        for (size_t i = 0; read && i < dataset->rows; i++) {
            cells[i] = cell_of_number(cells[i]);
        }
        return read;
    }
    const size_t step = MAX_LABEL_BYTES / size_max(1, hdf5.H5Tget_size(dataset->type));
    OWNED unsigned char *items = NEW(unsigned char, MAX_LABEL_BYTES);
    for (size_t first = 0; first < dataset->rows; first += step) {
        const size_t count = size_min(step, dataset->rows - first);
        if (!read_as(dataset, dataset->type, (Slab){first, count, 0, 1}, items, err)) {
            return false;
        }
        for (size_t i = 0; i < count; i++) {
            const char *text = take_text(dataset->type, items, i);
            cells[first + i] = cell_of_text(text);
        }
    }
    return true;
}

/* 0 for an attribute that could not be opened. */
static size_t attribute_count(hid_t attribute) {
    HDF5_OWNED hid_t space = attribute > 0 ? hdf5.H5Aget_space(attribute) : -1;
    const hssize_t count = space > 0 ? hdf5.H5Sget_simple_extent_npoints(space) : 0;
    return count > 0 ? (size_t)count : 0;
}

void attribute_texts(hid_t file, const char *path, const char *name, Names *texts) {
    HDF5_OWNED hid_t attribute = hdf5.H5Aopen_by_name(file, path, name, H5P_DEFAULT, H5P_DEFAULT);
    const size_t count = attribute_count(attribute);
    HDF5_OWNED hid_t type = count > 0 ? hdf5.H5Aget_type(attribute) : -1;
    if (count == 0 || hdf5.H5Tget_class(type) != H5T_STRING ||
        hdf5.H5Tget_size(type) > MAX_FRAME_BYTES / count) {
        return;
    }
    OWNED unsigned char *items = memory_new(count, hdf5.H5Tget_size(type));
    const bool read = hdf5.H5Aread(attribute, type, items) >= 0;
    for (size_t i = 0; read && i < count; i++) {
        names_add(texts, take_text(type, items, i));
    }
}

const char *attribute_text(hid_t file, const char *path, const char *name) {
    OWNED_BY(names_free) Names texts = {0};
    attribute_texts(file, path, name, &texts);
    return texts.count > 0 ? texts.items[0] : "";
}

double attribute_number(hid_t file, const char *path, const char *name, double otherwise) {
    HDF5_OWNED hid_t attribute = hdf5.H5Aopen_by_name(file, path, name, H5P_DEFAULT, H5P_DEFAULT);
    double value;
    const bool read = attribute_count(attribute) == 1 &&
                      hdf5.H5Aread(attribute, *hdf5.H5T_NATIVE_DOUBLE_g, &value) >= 0;
    return read ? value : otherwise;
}
