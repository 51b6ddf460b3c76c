/* The parts of a frame, from the MessagePack object that holds it. Nothing in it is trusted. */
#pragma once

#include "stream/frame.h"

#include <msgpack.h>

/* The value under `key`. If there is none it is a nil, which alone must not be altered. */
msgpack_object *decode_field(const msgpack_object *map, const char *key);
/* Other writers send whole numbers as integers. What is no number is NAN. */
double decode_number(const msgpack_object *object);

/* Sets the frame's kind, stream and sequence number, and all of a frame that has no data. */
CHECKED bool decode_head(const msgpack_object *object, Frame *frame, Error *err);

/* Each fills in a zeroed value, which its caller frees even after a failure. */
CHECKED bool decode_opening(const msgpack_object *object, Opening *opening, Error *err);
CHECKED bool decode_signal(const msgpack_object *object, Signal *signal, Error *err);
CHECKED bool decode_table(const msgpack_object *object, Table *table, Error *err);

/* The block's samples point into the bytes that the object was parsed from, and its bad spans into
 * `bad`. */
CHECKED bool decode_block(const msgpack_object *object, const Signal *signal, Block *block,
                          BadSpanList *bad, Error *err);
/* Adds the rows to `table`, whose first `column_count` columns are those of the stream, and
 * are stored alike. */
CHECKED bool decode_rows(const msgpack_object *object, size_t column_count, Table *table,
                         Error *err);
