/* MathWorks' "MAT-File Format", level 5. After the header come data elements: a type and a size of
 * four bytes each, and then the data, padded to a multiple of 8. An element of up to four bytes may
 * have its size in the upper half of its type, and its data in place of the size. */
#pragma once

enum { MAT_AT_VERSION = 124, MAT_HEADER_BYTES = 128, MAT_TAG_BYTES = 8 };
#define MAT_VERSION_5 "\0\1IM"

/* How a file that plot-export wrote starts. */
#define MATLAB_EXPORT "MATLAB 5.0 MAT-file, from peck"
#define MATLAB_EXPORT_WITH_AXES MATLAB_EXPORT ", with axes"

/* The types of elements. */
enum {
    MI_INT8 = 1,
    MI_UINT8,
    MI_INT16,
    MI_UINT16,
    MI_INT32,
    MI_UINT32,
    MI_SINGLE,
    MI_DOUBLE = 9,
    MI_INT64 = 12,
    MI_UINT64,
    MI_MATRIX,
    MI_COMPRESSED,
    MI_UTF8,
    MI_UTF16,
    MI_UTF32,
};

/* The classes of arrays. Those of the integers run from int8 and uint8 to int64 and uint64. */
enum {
    MX_CELL = 1,
    MX_STRUCT,
    MX_OBJECT,
    MX_CHAR,
    MX_SPARSE,
    MX_DOUBLE,
    MX_SINGLE,
    MX_INT8,
    MX_UINT8,
    MX_UINT64 = 15,
    MX_FUNCTION,
    MX_OPAQUE,
};
