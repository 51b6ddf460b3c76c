#include "formats/live/liblsl.h"

#include "base/dynamic.h"
#include "base/memory.h"

Liblsl lsl;

#define SYMBOL(name) DYNAMIC_SYMBOL(lsl, name)

bool liblsl_load(Error *err) {
    const DynamicSymbol symbols[] = {SYMBOL(lsl_create_continuous_resolver),
                                     SYMBOL(lsl_resolver_results),
                                     SYMBOL(lsl_destroy_continuous_resolver),
                                     SYMBOL(lsl_get_name),
                                     SYMBOL(lsl_get_type),
                                     SYMBOL(lsl_get_source_id),
                                     SYMBOL(lsl_get_uid),
                                     SYMBOL(lsl_get_channel_count),
                                     SYMBOL(lsl_get_channel_format),
                                     SYMBOL(lsl_get_nominal_srate),
                                     SYMBOL(lsl_get_desc),
                                     SYMBOL(lsl_destroy_streaminfo),
                                     SYMBOL(lsl_child),
                                     SYMBOL(lsl_next_sibling_n),
                                     SYMBOL(lsl_child_value_n),
                                     SYMBOL(lsl_create_inlet),
                                     SYMBOL(lsl_get_fullinfo),
                                     SYMBOL(lsl_time_correction),
                                     SYMBOL(lsl_pull_sample_f),
                                     SYMBOL(lsl_pull_sample_d),
                                     SYMBOL(lsl_pull_sample_i),
                                     SYMBOL(lsl_pull_sample_s),
                                     SYMBOL(lsl_pull_sample_str),
                                     SYMBOL(lsl_destroy_string),
                                     SYMBOL(lsl_destroy_inlet)};
    const char *path = getenv("PECK_LIBLSL");
    return dynamic_load(path != NULL && path[0] != '\0' ? path : "liblsl.so", symbols,
                        COUNT_OF(symbols), err) ||
           FAIL_WITHIN(err, "Lab Streaming Layer needs liblsl, whose path PECK_LIBLSL may give");
}
