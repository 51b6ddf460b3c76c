/* The one interface behind which every source of acquire stands. */
#pragma once

#include "stream/frame.h"

/* What the user said about the sources. Each format takes what concerns it. */
typedef struct {
    double rate;          /* Hz, which makes a table or bare array a signal; NAN when not given */
    double block_seconds; /* NAN leaves the length of a block to the reader */
    Names channels;
    Names columns;        /* for a table without a header */
    const char *encoding; /* of a text file; NULL is UTF-8 */
} ReadOptions;

typedef struct Reader Reader;
struct Reader {
    /* A SIGNAL or TABLE frame for each stream; then their SAMPLES, ROWS, GAP and MARK frames, with
     * events no later than the samples they fall in; and last, CLOSE. */
    bool (*next)(Reader *reader, Frame *frame, Error *err);
    void (*close)(Reader *reader);
    int64_t clock_count; /* of a recording; 0 for a table, whose times are on another's clock */
};

typedef struct {
    const char *name;
    /* Judges by the first bytes of the source, never by its name. */
    bool (*recognise)(const unsigned char *head, size_t size);
    Reader *(*open)(const char *path, const ReadOptions *options, Error *err);
} Format;
