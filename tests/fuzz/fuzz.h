/* libFuzzer targets for the parsers that peck has of its own. run.py lists, seeds and runs them.
 *
 * Each runs in a folder of its own. No input is ever taken as an address, so none opens a socket.
 */
#pragma once

#include "base/buffer.h"
#include "base/text.h"
#include "formats/reader.h"

#include <assert.h>

typedef struct {
    const char *bytes;
    size_t size;
} Bytes;

/* An input of several parts has this between them. */
#define PART_MARK "\n--part--\n"
/* Takes the first part off `input`. Past the last, parts are empty. */
Bytes take_part(Bytes *input);
/* Takes the last byte off `input`, for a target to choose its options by. */
unsigned take_choices(Bytes *input);

/* A copy that ends in NUL, for the caller to free. */
char *text_of(Bytes input);
/* With no contents, there is no file. */
void put_file(const char *path, Bytes contents);

/* Reads and decodes a whole stream, which arrives at most `step` bytes at a time. */
CHECKED bool read_stream(Bytes stream, size_t step, Error *err);

/* The parts of `input` are the `files` of a source, which is opened by the first. */
void fuzz_reader(const char *format_name, const Names *files, Bytes input);

/* Reads it to its end, and closes it. What it gives must make a sound stream. Accepts NULL. */
void check_reader(Reader *reader);

void fuzz_workbook(Bytes input);
void fuzz_level5(Bytes input);
void fuzz_matlab(Bytes input);
void fuzz_medpc(Bytes input);
void fuzz_frames(Bytes input);
void fuzz_resync(Bytes input);
void fuzz_plugin(Bytes input);
void fuzz_expression(Bytes input);
void fuzz_model(Bytes input);
void fuzz_protocol(Bytes input);
void fuzz_option(Bytes input);
void fuzz_keys(Bytes input);
void fuzz_report(Bytes input);
