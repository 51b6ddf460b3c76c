/* An input as UTF-8 text, without its byte-order mark. */
#pragma once

#include "formats/input.h"

#include <iconv.h>

typedef struct {
    Input *input;
    const char *encoding;
    iconv_t converter;
    char *text; /* decoded and not yet consumed */
    size_t size;
    size_t capacity;
    bool begun;
    bool stuck; /* the next bytes are not in the encoding */
    bool ended; /* nothing follows `text` */
} Decoder;

/* Whether these first bytes of a source could be text in an encoding that extends ASCII. */
bool text_recognise(const unsigned char *head, size_t size);

/* How many of them are a byte-order mark or white space. */
size_t text_start(const unsigned char *head, size_t size);

/* A NULL encoding is UTF-8. */
CHECKED bool decoder_init(Decoder *decoder, Input *input, const char *encoding, Error *err);
/* Adds to `text`, or sets `ended` or `stuck`. */
CHECKED bool decoder_read(Decoder *decoder, Error *err);
void decoder_consume(Decoder *decoder, size_t size);
/* Sets the error of a decoder that is stuck on this line, and is false. */
bool decoder_failed(const Decoder *decoder, size_t line, Error *err);
void decoder_free(Decoder *decoder);
