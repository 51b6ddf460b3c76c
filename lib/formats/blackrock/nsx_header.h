/* The headers of a Blackrock NSx file, 2.1 to 3.0, and of its packets. */
#pragma once

#include "formats/blackrock/nev.h"

typedef struct {
    size_t stamp_size; /* bytes; 0 in version 2.1, which has no packets */
    double tick_rate;  /* Hz */
    off_t first_packet;
} NsxLayout;

typedef struct {
    bool marked; /* it starts as a packet must */
    uint64_t tick;
    size_t count; /* of rows */
} NsxPacket;

bool nsx_recognise(const unsigned char *head, size_t size);
/* The size of the file's header, or more than `size` while these first bytes do not tell it. */
size_t nsx_header_size(const unsigned char *head, size_t size);
/* Adds the track. For version 2.1, it leaves the input at the first sample. */
CHECKED bool nsx_read_header(Recording *recording, const Nev *nev, NsxLayout *layout, Error *err);

size_t nsx_packet_header_size(const NsxLayout *layout);
/* What lies past the end of the file counts as zero. */
CHECKED bool nsx_read_packet(const NsxLayout *layout, const Input *input, off_t offset,
                             NsxPacket *packet, Error *err);
