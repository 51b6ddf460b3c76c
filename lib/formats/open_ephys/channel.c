#include "formats/open_ephys/channel.h"

#include <fnmatch.h>
#include <string.h>

Channel open_ephys_channel(const char *name, bool is_input) {
    if (strstr(name, "SYNC") != NULL) {
        return (Channel){.name = name, .unit = "counts", .gain = 1, .auxiliary = true};
    }
    is_input |= fnmatch("@(*ADC*|*AUX*|AI+([0-9]))", name, FNM_EXTMATCH) == 0;
    return (Channel){.name = name, .unit = is_input ? "V" : "uV", .gain = 1, .auxiliary = is_input};
}
