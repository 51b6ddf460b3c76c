/* The samples of an NWB dataset. */
#pragma once

#include "formats/nwb/data.h"
#include "formats/store.h"

/* May take the dataset over, and leave it zeroed. Lowers `rows` to those that the file holds. */
Store *nwb_store_new(NwbDataset *data, Element element, const Input *input, size_t *rows);
