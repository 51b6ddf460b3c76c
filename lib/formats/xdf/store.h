/* The samples of one stream of an XDF file, which lie in chunks among those of the others. */
#pragma once

#include "formats/elements.h"
#include "formats/store.h"

Store *xdf_store_new(const Input *input, uint32_t stream, Element element);
/* Says that the chunk at `offset` starts with this row. Called for each of them, in order. */
void xdf_store_note_chunk(Store *store, off_t offset, size_t row);
