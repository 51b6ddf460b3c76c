/* Where the fields of an NSx header lie, from version 2.2 on. */
#pragma once

enum {
    NSX_BASE_RATE = 30000, /* Hz; a file gives its rate as a period of this */

    NSX_HEADER_BYTES = 314,
    NSX_AT_PERIOD = 286,
    NSX_AT_TICK_RATE = 290,
    NSX_AT_CHANNEL_COUNT = 310,
    NSX_ENTRY_BYTES = 66,

    /* A packet of version 3.0 is the byte 1, a time stamp, a count of rows, and the rows. */
    NSX_PACKET_AT_STAMP = 1,
    NSX_PACKET_AT_COUNT = 9,
    NSX_PACKET_HEADER_BYTES = 13,
};
