/* All that peck knows of a format, and the one table of them (format.c). Recognising a source,
 * searching a folder, plot-export's targets, --help and refusals all go by that table. */
#pragma once

#include "formats/dataset.h"
#include "formats/text_writer.h"

typedef struct Reader Reader;
typedef struct ReadOptions ReadOptions;

typedef struct {
    const char *name; /* as help and messages give it: "EDF" */

    /* Recognition, by one of these three. The last two see at least 16 bytes, or a line. */
    bool (*claims)(const char *address); /* such as tcp://rig:5555 */
    const char *signature;               /* what its files start with */
    bool (*recognise)(const unsigned char *head, size_t size, const ReadOptions *options);

    /* Optional shell patterns, in any letter case. */
    const char *files;   /* finds it in a folder... */
    bool is_derived;     /* ...but only in one that has no recording */
    const char *members; /* its files that have nothing to be recognised by... */
    const char *(*header_of)(const char *member); /* ...and the one that has */

    /* Reading. `open` sets reader->next, and fills in the catalogue and opening.main. The address
     * is as the user gave it, whereas the input of a recording in several files is its header. */
    bool (*open)(Reader *reader, const char *address, Error *err);
    size_t size;    /* of its structure, which starts with a Reader */
    bool seeks;     /* it needs a regular input, so a pipe is first copied to a temporary file */
    bool follows;   /* it can be read while it is written */
    bool is_binary; /* then, unlike a log, it is not checked for changes to what was read */
    /* In place of `open`, what to do about a file that peck knows and does not read. The file's
     * name must then match any `files` too. */
    const char *remedy;

    /* Writing: all at once by `write` or, without that, a row at a time as `rows`. */
    const char *extension; /* also what --format calls it; NULL when it is not written */
    bool (*write)(const Dataset *dataset, Output *output, Error *err);
    RowFormat rows;
    bool needs_file;  /* its library seeks */
    bool with_others; /* a signal's file also holds the stream's tables */
} Format;

/* In the order in which they are tried, and last, NULL. */
extern const Format *const all_formats[];

/* NULL for an address that is a file, and not a socket or the like. */
const Format *format_of_address(const char *address);
/* Of a file that starts with these bytes. NULL when there is none. */
const Format *format_of_file(const char *path, const unsigned char *head, size_t size,
                             const ReadOptions *options);
/* The header of the recording that `path` holds or belongs to; otherwise `path` itself. For a
 * folder of SpikeGLX files, it is the first of theirs. */
CHECKED bool format_find_header(const char *path, const char **header, Error *err);
/* Fails with the name and remedy of a format that is not read. */
CHECKED bool format_refuse(const Format *format, const char *path, Error *err);

/* Lists for help and messages, such as "NSx, EDF, CSV". */
const char *formats_read(void);
const char *formats_followed(void);
