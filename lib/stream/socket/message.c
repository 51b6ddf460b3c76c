#include "stream/socket/message.h"

#include "base/entropy.h"
#include "base/memory.h"

#include <endian.h>
#include <string.h>

typedef struct __attribute__((packed)) {
    uint8_t version;
    uint8_t kind;
    uint64_t position; /* little-endian, as is the number */
    uint64_t number;
} Header;

_Static_assert(sizeof(Header) == HEADER_BYTES, "the header has no padding");

Message message_decode(const void *bytes, size_t size) {
    const Header *header = bytes;
    if (size < sizeof *header || header->version != PROTOCOL_VERSION) {
        return (Message){.kind = size == 0 ? MESSAGE_JOIN : MESSAGE_FOREIGN};
    }
    return (Message){.kind = header->kind,
                     .position = le64toh(header->position),
                     .number = le64toh(header->number),
                     .body = (const char *)(header + 1),
                     .size = size - sizeof *header};
}

uint64_t identity_new(void) {
    uint64_t identity;
    entropy_fill(&identity, sizeof identity);
    return identity | 1;
}

Packet *packet_new(Message message) {
    /* Not NEW, which would zero the body only for it to be overwritten. */
    Packet *packet = memory_resize(NULL, 1, sizeof *packet + HEADER_BYTES + message.size);
    atomic_init(&packet->holders, 1);
    packet->position = message.position;
    packet->size = message.size;
    Header header = {PROTOCOL_VERSION, (uint8_t)message.kind, htole64(message.position),
                     htole64(message.number)};
    memcpy(packet->bytes, &header, sizeof header);
    if (message.body) {
        memcpy(packet_body(packet), message.body, message.size);
    }
    return packet;
}

Packet *packet_trim(Packet *packet, size_t size) {
    packet->size = size;
    return memory_resize(packet, 1, sizeof *packet + HEADER_BYTES + size);
}

char *packet_body(Packet *packet) {
    return packet->bytes + HEADER_BYTES;
}

Packet *packet_hold(Packet *packet) {
    atomic_fetch_add(&packet->holders, 1);
    return packet;
}

void packet_release(Packet *packet) {
    if (atomic_fetch_sub(&packet->holders, 1) == 1) {
        free(packet);
    }
}
