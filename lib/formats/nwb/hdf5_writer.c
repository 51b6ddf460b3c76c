#include "formats/nwb/hdf5_writer.h"

#include <errno.h>

/* After a failed write, HDF5 1.14 keeps a freed dataset on the file's list, and crashes on coming
 * back to it. So a file that has failed gets no more datasets, and is not closed. */
static hid_t note(Hierarchy *file, hid_t result) {
    if (result < 0 && !file->failed) {
        file->failed = true;
        file->cause = errno ? errno : EIO;
    }
    errno = 0;
    return result;
}

static hid_t string_type(Hierarchy *file, H5T_cset_t encoding) {
    hid_t type = note(file, hdf5.H5Tcopy(*hdf5.H5T_C_S1_g));
    note(file, hdf5.H5Tset_size(type, H5T_VARIABLE));
    note(file, hdf5.H5Tset_cset(type, encoding));
    return type;
}

bool hierarchy_create(Hierarchy *file, Output *output, Error *err) {
    if (!hdf5_load(err)) {
        return false;
    }
    *file = (Hierarchy){.output = output};
    file->text = string_type(file, H5T_CSET_UTF8);
    file->ascii = string_type(file, H5T_CSET_ASCII);
    file->file =
        note(file, hdf5.H5Fcreate(output->temporary, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT));
    return !file->failed || hierarchy_close(file, err);
}

bool hierarchy_close(Hierarchy *file, Error *err) {
    hdf5_release(&file->text);
    hdf5_release(&file->ascii);
    if (!file->failed) {
        note(file, hdf5.H5Idec_ref(file->file));
    }
    errno = file->cause;
    return !file->failed || output_failed(file->output, err);
}

void hierarchy_group(Hierarchy *file, const char *path) {
    HDF5_OWNED hid_t group =
        hdf5.H5Gcreate2(file->file, path, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    note(file, group);
}

void hierarchy_link(Hierarchy *file, const char *path, const char *target) {
    note(file, hdf5.H5Lcreate_soft(target, file->file, path, H5P_DEFAULT, H5P_DEFAULT));
}

/* Closing a dataset writes what the library has buffered, and so can fail too. */
void hierarchy_dataset(Hierarchy *file, const char *path, Array array) {
    if (file->failed) {
        return;
    }
    HDF5_OWNED hid_t space = hdf5.H5Screate_simple(array.rank, array.size, NULL);
    hid_t set = note(file, hdf5.H5Dcreate2(file->file, path, array.type, space, H5P_DEFAULT,
                                           H5P_DEFAULT, H5P_DEFAULT));
    if (array.values) {
        note(file, hdf5.H5Dwrite(set, array.type, H5S_ALL, H5S_ALL, H5P_DEFAULT, array.values));
    }
    note(file, hdf5.H5Idec_ref(set));
}

void hierarchy_put_rows(Hierarchy *file, const char *path, size_t first_row, Array rows) {
    if (file->failed) {
        return;
    }
    hid_t set = note(file, hdf5.H5Dopen2(file->file, path, H5P_DEFAULT));
    HDF5_OWNED hid_t from = hdf5.H5Screate_simple(rows.rank, rows.size, NULL);
    HDF5_OWNED hid_t to = hdf5.H5Dget_space(set);
    note(file, hdf5.H5Sselect_hyperslab(to, H5S_SELECT_SET, (hsize_t[MAX_RANK]){first_row}, NULL,
                                        rows.size, NULL));
    note(file, hdf5.H5Dwrite(set, rows.type, from, to, H5P_DEFAULT, rows.values));
    note(file, hdf5.H5Idec_ref(set));
}

void hierarchy_attribute(Hierarchy *file, const char *path, const char *name, Array array) {
    HDF5_OWNED hid_t space = hdf5.H5Screate_simple(array.rank, array.size, NULL);
    HDF5_OWNED hid_t attribute = hdf5.H5Acreate_by_name(file->file, path, name, array.type, space,
                                                        H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    note(file, hdf5.H5Awrite(note(file, attribute), array.type, array.values));
}

hobj_ref_t hierarchy_reference(Hierarchy *file, const char *path) {
    hobj_ref_t reference = 0;
    note(file, hdf5.H5Rcreate(&reference, file->file, path, H5R_OBJECT, -1));
    return reference;
}
