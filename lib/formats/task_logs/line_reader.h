/* A text log, a line at a time. */
#pragma once

#include "formats/decoder.h"

/* Starts as {0}. */
typedef struct {
    Decoder decoder;
    size_t done;   /* of the decoder's text */
    size_t number; /* of the latest line, from 1 */
    bool after_return;
} LineReader;

CHECKED bool line_reader_init(LineReader *lines, Input *input, const char *encoding, Error *err);
/* The next line without the white space around it, which the caller may alter and which is valid
 * until the next call; NULL after the last. A CR LF may give an empty line too. */
CHECKED bool line_reader_next(LineReader *lines, char **line, Error *err);
/* Whether line_reader_next would have to read, and perhaps to wait. */
bool line_reader_is_dry(const LineReader *lines);
void line_reader_free(LineReader *lines);

/* Cuts the white space off both ends, in place. */
char *text_trim(char *text);
