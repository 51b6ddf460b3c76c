/* The one interface behind which every source of acquire stands. Each Format (format.h) opens
 * one, and those that have samples build on recording.h. */
#pragma once

#include "formats/catalogue.h"
#include "formats/format.h"
#include "formats/input.h"
#include "formats/locale_numbers.h"
#include "formats/selection.h"
#include "formats/spellings.h"

/* Of the month, day and year in files' names. */
typedef enum { DATES_AUTO, DATES_MDY, DATES_DMY, DATES_YMD, DATES_NONE } DateOrder;

/* Time 0 of the first source whose stamps are times of day, for others that ran with it. */
typedef struct {
    bool known;
    uint64_t stamp;
    Interval time; /* when that source ran, in seconds from 1970 */
} SharedZero;

/* What the user said about the sources. Each format takes what concerns it. A number that was not
 * given is NAN, and a text NULL. */
struct ReadOptions {
    double rate;           /* Hz, which makes a table or bare array a signal */
    double gain;           /* microvolts for each unit of such a signal */
    double block_ms;       /* the longest block */
    Names channels;        /* those to keep */
    bool raw;              /* there are bare samples... */
    SampleType raw_type;   /* ...of this type */
    int64_t channel_count; /* ...in rows this wide; 0 when not given */
    Names columns;         /* for a table without a header */
    Names variables;       /* of a MATLAB or MED-PC file */
    const char *sheet;     /* of a workbook */
    const char *events;    /* the array of a MED-PC file that holds them... */
    double tick;           /* ...and the seconds in each unit of its times */
    Spellings *spellings;  /* shared by all the sources; may be NULL */
    DateOrder dates;
    const char *encoding;
    char separator; /* NUL when not given */
    DecimalMark decimal;
    int64_t header_line; /* from 1; 0 when not given */
    bool concat;
    bool join;   /* recordings are the channels of one signal */
    bool follow; /* files and pipes are still being written */
    Selection selection;

    /* Not the user's: where the source stands. */
    bool first;              /* of its rig's sources */
    bool alone;              /* its rig has no other source, and nothing is appended to it */
    SharedZero *shared_zero; /* may be NULL */
    Outlet *const *outlet;   /* see input_open; may be NULL */
    const Error *failure; /* why the run has failed, if it has, for a sender to hear; may be NULL */
};

/* The first member of each format's own structure, which starts zeroed. */
struct Reader {
    /* The data frames of its streams in order of time, and last, CLOSE. Events come no later than
     * the samples that they fall in. A stream that is not in the catalogue is declared here. */
    bool (*next)(Reader *reader, Frame *frame, Error *err);
    /* Optional: frees what the format holds, even after an open that failed half way. */
    void (*release)(Reader *reader);
    /* Optional, for what was derived from a recording and goes with it as a table does: is told of
     * that recording, which outlives its frames, before the first of them. */
    bool (*take_clock)(Reader *reader, const Reader *recording, Error *err);

    const char *name; /* for messages */
    ReadOptions options;
    Input *input;        /* NULL for a source that is not a file or pipe */
    Catalogue catalogue; /* what is known once it is open */
    Opening opening; /* its main stream, whether it is live, and any stages it has been through */
    bool is_table;   /* it is the one table `trials`, whose times are on another's clock */
    bool is_results; /* it is a saved stream, known to hold only tables */
    double progress; /* from 0 to 1 */
};

CHECKED Reader *reader_open(const char *address, const ReadOptions *options, Error *err);
/* A zeroed structure of `size` bytes, for a reader that is made of other readers. */
Reader *reader_new(size_t size, const char *name, const ReadOptions *options);
/* For the open of a format that holds one table: catalogues it, still without columns. */
Stream *reader_start_table(Reader *reader);
/* Accepts NULL. */
void reader_close(Reader *reader);

/* Reads a whole table file, however it was saved, into an empty table. */
CHECKED bool table_file_read(const char *path, Table *table, Error *err);
/* The same for some variables of a MATLAB file. */
CHECKED bool table_file_read_variables(const char *path, const Names *variables, Table *table,
                                       Error *err);
