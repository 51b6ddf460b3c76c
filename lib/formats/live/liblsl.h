/* The part of liblsl's C interface that peck uses, called through `lsl`. It is declared here so
 * that neither the library nor its headers are needed to build. */
#pragma once

#include "base/dynamic.h"
#include "base/error.h"

#include <stdint.h>

typedef struct LslResolver LslResolver;
typedef struct LslInfo LslInfo;
typedef struct LslInlet LslInlet;
typedef struct LslElement LslElement;

enum { LSL_FLOAT32 = 1, LSL_FLOAT64, LSL_STRING, LSL_INT32, LSL_INT16, LSL_INT8, LSL_INT64 };
enum { LSL_TIMEOUT = -1 };

/* Returns the sample's time stamp, or 0 if none has come. */
typedef double LslPull(LslInlet *inlet, void *values, int32_t count, double timeout,
                       int32_t *failure);

LslResolver *lsl_create_continuous_resolver(double forget_after);
int32_t lsl_resolver_results(LslResolver *resolver, LslInfo **infos, uint32_t capacity);
void lsl_destroy_continuous_resolver(LslResolver *resolver);

const char *lsl_get_name(LslInfo *info);
const char *lsl_get_type(LslInfo *info);
const char *lsl_get_source_id(LslInfo *info);
const char *lsl_get_uid(LslInfo *info);
int32_t lsl_get_channel_count(LslInfo *info);
int32_t lsl_get_channel_format(LslInfo *info);
double lsl_get_nominal_srate(LslInfo *info);
LslElement *lsl_get_desc(LslInfo *info);
void lsl_destroy_streaminfo(LslInfo *info);

LslElement *lsl_child(LslElement *element, const char *name);
LslElement *lsl_next_sibling_n(LslElement *element, const char *name);
const char *lsl_child_value_n(LslElement *element, const char *name);

LslInlet *lsl_create_inlet(LslInfo *info, int32_t seconds, int32_t chunk, int32_t recover);
LslInfo *lsl_get_fullinfo(LslInlet *inlet, double timeout, int32_t *failure);
double lsl_time_correction(LslInlet *inlet, double timeout, int32_t *failure);
LslPull lsl_pull_sample_f, lsl_pull_sample_d, lsl_pull_sample_i, lsl_pull_sample_s;
LslPull lsl_pull_sample_str;
void lsl_destroy_string(char *text);
void lsl_destroy_inlet(LslInlet *inlet);

#define LSL_SYMBOLS(X)                                                                             \
    X(lsl_create_continuous_resolver)                                                              \
    X(lsl_resolver_results)                                                                        \
    X(lsl_destroy_continuous_resolver)                                                             \
    X(lsl_get_name)                                                                                \
    X(lsl_get_type)                                                                                \
    X(lsl_get_source_id)                                                                           \
    X(lsl_get_uid)                                                                                 \
    X(lsl_get_channel_count)                                                                       \
    X(lsl_get_channel_format)                                                                      \
    X(lsl_get_nominal_srate)                                                                       \
    X(lsl_get_desc)                                                                                \
    X(lsl_destroy_streaminfo)                                                                      \
    X(lsl_child)                                                                                   \
    X(lsl_next_sibling_n)                                                                          \
    X(lsl_child_value_n)                                                                           \
    X(lsl_create_inlet)                                                                            \
    X(lsl_get_fullinfo)                                                                            \
    X(lsl_time_correction)                                                                         \
    X(lsl_pull_sample_f)                                                                           \
    X(lsl_pull_sample_d)                                                                           \
    X(lsl_pull_sample_i)                                                                           \
    X(lsl_pull_sample_s)                                                                           \
    X(lsl_pull_sample_str)                                                                         \
    X(lsl_destroy_string)                                                                          \
    X(lsl_destroy_inlet)

typedef struct {
    LSL_SYMBOLS(DYNAMIC_FIELD)
} Liblsl;

extern Liblsl lsl;

/* Loads the library that PECK_LIBLSL names, or else the system's. */
CHECKED bool liblsl_load(Error *err);
