#include "formats/blackrock/nsx_writer.h"

#include <math.h>
#include <string.h>

enum { DIGITAL_MAX = 32764, CHANNELS_PER_CONNECTOR = 32 };

typedef struct __attribute__((packed)) {
    char magic[8];
    uint8_t version[2];
    uint32_t first_packet;
    char label[16];
    char comment[256];
    uint32_t period;
    uint32_t ticks_per_second;
    uint16_t date[8];
    uint32_t channel_count;
} FileHeader;

typedef struct __attribute__((packed)) {
    char tag[2];
    uint16_t electrode;
    char name[16];
    uint8_t connector;
    uint8_t pin;
    int16_t digital[2];
    int16_t analog[2];
    char unit[16];
    uint8_t filters[20];
} ChannelHeader;

typedef struct __attribute__((packed)) {
    uint8_t tag;
    uint32_t timestamp;
    uint32_t row_count;
} PacketHeader;

void nsx_add_headers(Buffer *out, const Signal *signal, uint32_t row_count) {
    FileHeader file = {
        .magic = {'N', 'E', 'U', 'R', 'A', 'L', 'C', 'D'},
        .version = {2, 3},
        .first_packet = (uint32_t)(sizeof file + signal->channel_count * sizeof(ChannelHeader)),
        .comment = "Simulated by peck",
        .period = (uint32_t)(NSX_TICKS_PER_SECOND / signal->rate),
        .ticks_per_second = NSX_TICKS_PER_SECOND,
        .date = {2000, 1, 6, 1},
        .channel_count = (uint32_t)signal->channel_count,
    };
    buffer_add(out, &file, sizeof file);
    for (size_t c = 0; c < signal->channel_count; c++) {
        int16_t analog_max = (int16_t)lround(DIGITAL_MAX * signal->channels[c].gain);
        ChannelHeader channel = {
            .tag = {'C', 'C'},
            .electrode = (uint16_t)(c + 1),
            .connector = (uint8_t)(c / CHANNELS_PER_CONNECTOR + 1),
            .pin = (uint8_t)(c % CHANNELS_PER_CONNECTOR + 1),
            .digital = {-DIGITAL_MAX, DIGITAL_MAX},
            .analog = {(int16_t)-analog_max, analog_max},
            .unit = "uV",
        };
        strncpy(channel.name, signal->channels[c].name, sizeof channel.name - 1);
        buffer_add(out, &channel, sizeof channel);
    }
    buffer_add(out, &(PacketHeader){.tag = 1, .row_count = row_count}, sizeof(PacketHeader));
}

const char *nsx_extension(double rate) {
    static const struct {
        double rate;
        const char *extension;
    } groups[] = {{500, "ns1"}, {1000, "ns2"}, {2000, "ns3"}, {10000, "ns4"}, {30000, "ns5"}};
    size_t i = 0;
    while (groups[i].rate < fmin(rate, NSX_TICKS_PER_SECOND)) {
        i++;
    }
    return groups[i].extension;
}
