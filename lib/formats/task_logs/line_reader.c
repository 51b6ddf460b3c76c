#include "formats/task_logs/line_reader.h"

#include "base/limits.h"

#include <ctype.h>
#include <string.h>

bool line_reader_init(LineReader *lines, Input *input, const char *encoding, Error *err) {
    return decoder_init(&lines->decoder, input, encoding, err);
}

char *text_trim(char *text) {
    while (isspace((unsigned char)*text)) {
        text++;
    }
    for (char *end = text + strlen(text); end > text && isspace((unsigned char)end[-1]);) {
        *--end = '\0';
    }
    return text;
}

static char *find_end(const LineReader *lines) {
    const Decoder *decoder = &lines->decoder;
    for (size_t at = lines->done; at < decoder->size; at++) {
        if (decoder->text[at] == '\n' || decoder->text[at] == '\r') {
            return decoder->text + at;
        }
    }
    return NULL;
}

bool line_reader_is_dry(const LineReader *lines) {
    return find_end(lines) == NULL;
}

/* After the last line end, a finished file may have one more line. */
static void end_last_line(LineReader *lines) {
    Decoder *decoder = &lines->decoder;
    if (decoder->input->stopped) {
        input_warn(decoder->input, "line %zu is unfinished, and is left out", lines->number + 1);
        decoder->size = 0;
    } else {
        RESERVE(decoder->text, decoder->capacity, decoder->size + 1);
        decoder->text[decoder->size++] = '\n';
    }
}

bool line_reader_next(LineReader *lines, char **line, Error *err) {
    Decoder *decoder = &lines->decoder;
    char *end;
    while ((end = find_end(lines)) == NULL) {
        if (lines->done > 0) {
            decoder_consume(decoder, lines->done);
            lines->done = 0;
        }
        if (decoder->stuck) {
            return decoder_failed(decoder, lines->number + 1, err);
        }
        if (decoder->size > MAX_LABEL_BYTES) {
            return FAIL_IN(decoder->input, err, "line %zu is over the limit of %d MiB",
                           lines->number + 1, MAX_LABEL_BYTES >> 20);
        }
        if (decoder->ended && decoder->size == 0) {
            *line = NULL;
            return true;
        }
        if (decoder->ended) {
            end_last_line(lines);
        } else if (!decoder_read(decoder, err)) {
            return false;
        }
    }
    lines->number += !(lines->after_return && decoder->text[lines->done] == '\n');
    lines->after_return = *end == '\r';
    *end = '\0';
    *line = text_trim(decoder->text + lines->done);
    lines->done = (size_t)(end + 1 - decoder->text);
    return true;
}

void line_reader_free(LineReader *lines) {
    decoder_free(&lines->decoder);
}
