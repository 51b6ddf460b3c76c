/* Limits on input, each above anything real. peck(7) states them for users. */
#pragma once

enum {
    MAX_FRAME_BYTES = 64 << 20,
    MAX_FRAME_VALUES = 1 << 21, /* of MessagePack, each of which takes 24 bytes once parsed */
    MAX_FRAME_DEPTH = 32,
    MAX_GROUPS = 1 << 22,
    MAX_STREAMS = 1024,
    MAX_CHANNELS = 16384,
    MAX_COLUMNS = 16384,
    MAX_BATCH_CELLS = 1 << 20, /* rows x columns in one frame */
    MAX_AXES = 8,
    MAX_AXIS_SIZE = 1 << 20,
    MAX_BLOCK_CELLS = 1 << 24,    /* the product of the sizes of a table's axes */
    MAX_BLOCK_BYTES = 64 << 20,   /* the rows of one frame with axes, in memory */
    MAX_EXPANDED_CELLS = 1 << 26, /* rows x columns of such a frame, if expanded all at once */
    MAX_LABEL_BYTES = 1 << 20,
};
