#include "stream/frame_length.h"

/* The form of a MessagePack value. Its length counts either bytes or the values inside it. */
typedef struct {
    uint8_t length_bytes; /* after the first byte, big-endian */
    uint8_t fixed_bytes;  /* after those */
    uint8_t items;        /* for each unit of length: 1 in an array, and 2 in a map */
    uint8_t length;       /* when the first byte holds it */
} Form;

enum { FIXMAP = 0x80, FIXARRAY = 0x90, FIXSTR = 0xa0, NIL = 0xc0, NEGATIVE_FIXINT = 0xe0 };

static Form form_of(uint8_t first) {
    static const uint8_t forms[NEGATIVE_FIXINT - NIL][3] = {
        {0},       {0},       {0},       {0},                /* nil, unused, false, true */
        {1},       {2},       {4},                           /* bin */
        {1, 1},    {2, 1},    {4, 1},                        /* ext */
        {0, 4},    {0, 8},                                   /* float */
        {0, 1},    {0, 2},    {0, 4},    {0, 8},             /* uint */
        {0, 1},    {0, 2},    {0, 4},    {0, 8},             /* int */
        {0, 2},    {0, 3},    {0, 5},    {0, 9},    {0, 17}, /* fixext */
        {1},       {2},       {4},                           /* str */
        {2, 0, 1}, {4, 0, 1}, {2, 0, 2}, {4, 0, 2},          /* array, map */
    };
    if (first < FIXMAP || first >= NEGATIVE_FIXINT) {
        return (Form){0};
    }
    if (first < FIXSTR) {
        return (Form){.items = first < FIXARRAY ? 2 : 1, .length = first & 0x0f};
    }
    if (first < NIL) {
        return (Form){.length = first & 0x1f};
    }
    const uint8_t *form = forms[first - NIL];
    return (Form){.length_bytes = form[0], .fixed_bytes = form[1], .items = form[2]};
}

static bool take_value(FrameLength *progress, Form form, uint64_t length, Error *err) {
    const uint64_t size = 1U + form.length_bytes + form.fixed_bytes + (form.items ? 0 : length);
    const uint64_t items = form.items * length;
    if (size > MAX_FRAME_BYTES - progress->size) {
        return FAIL(err, "a frame is over the limit of %d MiB", MAX_FRAME_BYTES >> 20);
    }
    if (items > MAX_FRAME_VALUES - progress->values) {
        return FAIL(err, "a frame is over the limit of %d values", MAX_FRAME_VALUES);
    }
    if (form.items && progress->depth == MAX_FRAME_DEPTH) {
        return FAIL(err, "a frame nests deeper than the limit of %d", MAX_FRAME_DEPTH);
    }
    progress->size += size;
    progress->values += items;
    if (items > 0) {
        progress->awaited[progress->depth++] = (uint32_t)items;
        return true;
    }
    while (progress->depth > 0 && --progress->awaited[progress->depth - 1] == 0) {
        progress->depth--;
    }
    return true;
}

static bool all_values_seen(const FrameLength *progress) {
    return progress->size > 0 && progress->depth == 0;
}

bool frame_length(FrameLength *progress, const char *bytes, size_t held, Error *err) {
    while (progress->size < held && !all_values_seen(progress)) {
        const uint8_t *head = (const uint8_t *)bytes + progress->size;
        const Form form = form_of(head[0]);
        if (held - progress->size <= form.length_bytes) {
            break;
        }
        uint64_t length = form.length;
        for (size_t i = 1; i <= form.length_bytes; i++) {
            length = length << 8 | head[i];
        }
        if (!take_value(progress, form, length, err)) {
            return false;
        }
    }
    progress->whole = all_values_seen(progress) && progress->size <= held;
    return true;
}
