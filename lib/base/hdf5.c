#include "base/hdf5.h"

Hdf5 hdf5;

bool hdf5_load(Error *err) {
    if (!DYNAMIC_LOAD(hdf5, HDF5_SYMBOLS, HDF5_LIBRARY, err)) {
        return false;
    }
    /* Its clean-up at exit crashes on a file that a full disk kept from closing. */
    hdf5.H5dont_atexit();
    return (hdf5.H5open() >= 0 && hdf5.H5Eset_auto2(H5E_DEFAULT, NULL, NULL) >= 0) ||
           FAIL(err, "%s does not start", HDF5_LIBRARY);
}

void hdf5_release(const hid_t *id) {
    if (*id > 0) {
        hdf5.H5Idec_ref(*id);
    }
}

hid_t hdf5_sample_type(SampleType type) {
    const hid_t *types[] = {[SAMPLE_INT16] = hdf5.H5T_NATIVE_INT16_g,
                            [SAMPLE_INT32] = hdf5.H5T_NATIVE_INT32_g,
                            [SAMPLE_FLOAT32] = hdf5.H5T_NATIVE_FLOAT_g,
                            [SAMPLE_FLOAT64] = hdf5.H5T_NATIVE_DOUBLE_g};
    return *types[type];
}
