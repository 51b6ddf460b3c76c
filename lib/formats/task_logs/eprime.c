/* The raw logs of E-Prime, which nest trials in blocks as only the experiment's design explains. */
#include "formats/fields.h"
#include "formats/reader.h"

/* They are UTF-16 as E-Prime writes them. */
static bool recognise(const unsigned char *head, size_t size, const ReadOptions *options) {
    static const char opening[] = "*** Header Start ***";
    unsigned char letters[sizeof opening];
    size_t count = 0;
    (void)options;
    for (size_t i = 0; i < size_min(size, 3 * sizeof opening) && count < sizeof letters; i++) {
        if (head[i] != '\0' && head[i] < 0x80) {
            letters[count++] = head[i];
        }
    }
    return field_starts(letters, count, opening);
}

const Format eprime_log_format = {
    .name = "a raw log of E-Prime",
    .recognise = recognise,
    .remedy = "open its .edat file in E-DataAid, and export the table as text",
};
