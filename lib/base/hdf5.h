/* HDF5, loaded on first use. A call is hdf5.H5Fopen(...), and a constant that the library keeps in
 * a variable is *hdf5.H5T_NATIVE_DOUBLE_g. */
#pragma once

#include "base/dynamic.h"
#include "base/memory.h"

#include <hdf5.h>

/* These hide calls inside constants such as H5F_ACC_RDONLY. hdf5_load has made those calls. */
#undef H5CHECK
#undef H5OPEN
#define H5CHECK
#define H5OPEN

#define EACH_HDF5_SYMBOL(SYMBOL)                                                                   \
    SYMBOL(H5dont_atexit)                                                                          \
    SYMBOL(H5free_memory)                                                                          \
    SYMBOL(H5open)                                                                                 \
    SYMBOL(H5Acreate_by_name)                                                                      \
    SYMBOL(H5Aget_space)                                                                           \
    SYMBOL(H5Aget_type)                                                                            \
    SYMBOL(H5Aopen_by_name)                                                                        \
    SYMBOL(H5Aread)                                                                                \
    SYMBOL(H5Awrite)                                                                               \
    SYMBOL(H5Dcreate2)                                                                             \
    SYMBOL(H5Dget_create_plist)                                                                    \
    SYMBOL(H5Dget_num_chunks)                                                                      \
    SYMBOL(H5Dget_offset)                                                                          \
    SYMBOL(H5Dget_space)                                                                           \
    SYMBOL(H5Dget_storage_size)                                                                    \
    SYMBOL(H5Dget_type)                                                                            \
    SYMBOL(H5Dopen2)                                                                               \
    SYMBOL(H5Dread)                                                                                \
    SYMBOL(H5Dwrite)                                                                               \
    SYMBOL(H5Eset_auto2)                                                                           \
    SYMBOL(H5Fcreate)                                                                              \
    SYMBOL(H5Fget_name)                                                                            \
    SYMBOL(H5Fopen)                                                                                \
    SYMBOL(H5Gcreate2)                                                                             \
    SYMBOL(H5Idec_ref)                                                                             \
    SYMBOL(H5Lcreate_soft)                                                                         \
    SYMBOL(H5Lexists)                                                                              \
    SYMBOL(H5Lvisit)                                                                               \
    SYMBOL(H5Pget_chunk)                                                                           \
    SYMBOL(H5Pget_layout)                                                                          \
    SYMBOL(H5Rcreate)                                                                              \
    SYMBOL(H5Screate_simple)                                                                       \
    SYMBOL(H5Sget_simple_extent_dims)                                                              \
    SYMBOL(H5Sget_simple_extent_npoints)                                                           \
    SYMBOL(H5Sselect_hyperslab)                                                                    \
    SYMBOL(H5Tcopy)                                                                                \
    SYMBOL(H5Tget_class)                                                                           \
    SYMBOL(H5Tget_order)                                                                           \
    SYMBOL(H5Tget_sign)                                                                            \
    SYMBOL(H5Tget_size)                                                                            \
    SYMBOL(H5Tis_variable_str)                                                                     \
    SYMBOL(H5Tset_cset)                                                                            \
    SYMBOL(H5Tset_size)                                                                            \
    SYMBOL(H5T_C_S1_g)                                                                             \
    SYMBOL(H5T_NATIVE_DOUBLE_g)                                                                    \
    SYMBOL(H5T_NATIVE_FLOAT_g)                                                                     \
    SYMBOL(H5T_NATIVE_INT16_g)                                                                     \
    SYMBOL(H5T_NATIVE_INT32_g)                                                                     \
    SYMBOL(H5T_STD_REF_OBJ_g)

#define HDF5_FIELD(symbol) DYNAMIC_FIELD(symbol);
typedef struct {
    EACH_HDF5_SYMBOL(HDF5_FIELD)
} Hdf5;

extern Hdf5 hdf5;

/* Also stops the library from printing its own errors. */
CHECKED bool hdf5_load(Error *err);

/* Closes an identifier of any kind, and accepts the negative one that a failed call gives. */
void hdf5_release(const hid_t *id);
#define HDF5_OWNED OWNED_BY(hdf5_release)
