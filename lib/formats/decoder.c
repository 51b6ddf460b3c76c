#include "formats/decoder.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "formats/fields.h"
#include "formats/unicode.h"

#include <ctype.h>
#include <errno.h>

enum { STEP_BYTES = 64 << 10, MOST_GROWTH = 4 };

bool text_recognise(const unsigned char *head, size_t size) {
    enum { JUDGED_BYTES = 4096, BYTES_PER_STRAY = 20 };
    const size_t judged = size_min(size, JUDGED_BYTES);
    size_t strays = 0;
    for (size_t i = 0; i < judged; i++) {
        strays += head[i] < ' ' && !isspace(head[i]);
    }
    return strays * BYTES_PER_STRAY <= judged;
}

static const char BYTE_ORDER_MARK[] = "\ufeff";

size_t text_start(const unsigned char *head, size_t size) {
    size_t start = field_starts(head, size, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    while (start < size && isspace(head[start])) {
        start++;
    }
    return start;
}

bool decoder_init(Decoder *decoder, Input *input, const char *encoding, Error *err) {
    const char *from = encoding != NULL ? encoding : "UTF-8";
    iconv_t converter = iconv_open("UTF-8", from);
    if ((intptr_t)converter == -1) {
        return FAIL_USAGE(err, "unknown --encoding '%s'; iconv -l lists the known ones", from);
    }
    *decoder = (Decoder){.input = input, .encoding = from, .converter = converter};
    return true;
}

/* Returns the number of input bytes used. */
static size_t convert(Decoder *decoder) {
    Input *input = decoder->input;
    const size_t offered = size_min(input->count, STEP_BYTES);
    size_t left = offered;
    size_t room = MOST_GROWTH * offered;
    RESERVE(decoder->text, decoder->capacity, decoder->size + room);
    char *from = (char *)input->buffer + (input->bytes - input->buffer);
    char *to = decoder->text + decoder->size;
    if (strcmp(decoder->encoding, "UTF-8") == 0 && is_ascii(from, offered)) {
        to = mempcpy(to, from, offered);
        left = 0;
    } else if (iconv(decoder->converter, &from, &left, &to, &room) == (size_t)-1) {
        decoder->stuck = errno == EILSEQ;
    }
    decoder->size = (size_t)(to - decoder->text);
    input_consume(input, offered - left);
    return offered - left;
}

bool decoder_read(Decoder *decoder, Error *err) {
    Input *input = decoder->input;
    /* What is in hand may be only the first part of a character. */
    while (input->count == 0 || (convert(decoder) == 0 && !decoder->stuck)) {
        if (input->ended) {
            decoder->stuck = input->count > 0 && !input->stopped;
            decoder->ended = !decoder->stuck;
            return true;
        }
        if (!input_fill(input, input->count + 1, err)) {
            return false;
        }
    }
    if (!decoder->begun &&
        field_starts((const unsigned char *)decoder->text, decoder->size, BYTE_ORDER_MARK)) {
        decoder_consume(decoder, strlen(BYTE_ORDER_MARK));
    }
    decoder->begun = true;
    return true;
}

void decoder_consume(Decoder *decoder, size_t size) {
    decoder->size -= size;
    memmove(decoder->text, decoder->text + size, decoder->size);
}

bool decoder_failed(const Decoder *decoder, size_t line, Error *err) {
    return FAIL_IN(decoder->input, err,
                   "line %zu is not %s text; if this is a table, name its encoding, as in "
                   "--encoding windows-1252",
                   line, decoder->encoding);
}

void decoder_free(Decoder *decoder) {
    if (decoder->input != NULL) {
        iconv_close(decoder->converter);
    }
    free(decoder->text);
}
