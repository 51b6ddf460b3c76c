/* HDF5, loaded on first use. A call is hdf5.H5Fopen(...), and a constant that the library keeps in
 * a variable is *hdf5.H5T_NATIVE_DOUBLE_g. */
#pragma once

#include "base/dynamic.h"
#include "base/memory.h"
#include "base/samples.h"

#include <hdf5.h>

/* These hide calls inside constants such as H5F_ACC_RDONLY. hdf5_load has made those calls. */
#undef H5CHECK
#undef H5OPEN
#define H5CHECK
#define H5OPEN

#define HDF5_SYMBOLS(X)                                                                            \
    X(H5dont_atexit)                                                                               \
    X(H5free_memory)                                                                               \
    X(H5open)                                                                                      \
    X(H5Acreate_by_name)                                                                           \
    X(H5Aget_space)                                                                                \
    X(H5Aget_type)                                                                                 \
    X(H5Aopen_by_name)                                                                             \
    X(H5Aread)                                                                                     \
    X(H5Awrite)                                                                                    \
    X(H5Dcreate2)                                                                                  \
    X(H5Dget_chunk_storage_size)                                                                   \
    X(H5Dget_create_plist)                                                                         \
    X(H5Dget_num_chunks)                                                                           \
    X(H5Dget_offset)                                                                               \
    X(H5Dget_space)                                                                                \
    X(H5Dget_storage_size)                                                                         \
    X(H5Dget_type)                                                                                 \
    X(H5Dopen2)                                                                                    \
    X(H5Dread)                                                                                     \
    X(H5Dread_chunk)                                                                               \
    X(H5Dwrite)                                                                                    \
    X(H5Eset_auto2)                                                                                \
    X(H5Fcreate)                                                                                   \
    X(H5Fget_name)                                                                                 \
    X(H5Fopen)                                                                                     \
    X(H5Gcreate2)                                                                                  \
    X(H5Idec_ref)                                                                                  \
    X(H5Lcreate_soft)                                                                              \
    X(H5Lexists)                                                                                   \
    X(H5Lvisit)                                                                                    \
    X(H5Pget_chunk)                                                                                \
    X(H5Pget_filter2)                                                                              \
    X(H5Pget_layout)                                                                               \
    X(H5Pget_nfilters)                                                                             \
    X(H5Rcreate)                                                                                   \
    X(H5Screate_simple)                                                                            \
    X(H5Sget_simple_extent_dims)                                                                   \
    X(H5Sget_simple_extent_npoints)                                                                \
    X(H5Sselect_hyperslab)                                                                         \
    X(H5Tcopy)                                                                                     \
    X(H5Tequal)                                                                                    \
    X(H5Tget_class)                                                                                \
    X(H5Tget_order)                                                                                \
    X(H5Tget_sign)                                                                                 \
    X(H5Tget_size)                                                                                 \
    X(H5Tis_variable_str)                                                                          \
    X(H5Tset_cset)                                                                                 \
    X(H5Tset_size)                                                                                 \
    X(H5T_C_S1_g)                                                                                  \
    X(H5T_NATIVE_DOUBLE_g)                                                                         \
    X(H5T_NATIVE_FLOAT_g)                                                                          \
    X(H5T_NATIVE_INT16_g)                                                                          \
    X(H5T_NATIVE_UINT8_g)                                                                          \
    X(H5T_NATIVE_INT32_g)                                                                          \
    X(H5T_STD_REF_OBJ_g)

typedef struct {
    HDF5_SYMBOLS(DYNAMIC_FIELD)
} Hdf5;

extern Hdf5 hdf5;

/* Also stops the library from printing its own errors. */
CHECKED bool hdf5_load(Error *err);

hid_t hdf5_sample_type(SampleType type);

/* Closes an identifier of any kind, and accepts the negative one that a failed call gives. */
void hdf5_release(const hid_t *id);
#define HDF5_OWNED OWNED_BY(hdf5_release)
