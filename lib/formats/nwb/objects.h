/* The typed objects of Neurodata Without Borders 2.7. */
#pragma once

#include "formats/capture.h"
#include "formats/nwb/hdf5_writer.h"
#include "table/table.h"

#define NWB_CORE "core"
#define NWB_COMMON "hdmf-common"

/* A random UUID. */
const char *nwb_identifier(void);
/* Without the characters that a path cannot hold. */
const char *nwb_name(const char *name);

void nwb_text(Hierarchy *file, const char *path, const char *attribute, const char *text);
/* Gives an existing group or dataset its type, and its description unless that is NULL. */
void nwb_type(Hierarchy *file, const char *path, const char *space, const char *type,
              const char *description);

/* A table is its columns, and then this, which lists them and numbers the rows. */
void nwb_column(Hierarchy *file, const char *table, const char *name, const char *description,
                Array array);
void nwb_finish_table(Hierarchy *file, const char *table, const Names *columns, size_t row_count);

/* Voltages from neural channels are one ElectricalSeries. Each other channel is a TimeSeries. */
CHECKED bool nwb_signal(Hierarchy *file, const char *name, const Capture *capture, Error *err);
