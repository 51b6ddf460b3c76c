/* A frame in memory. peck-frames(5) gives its bytes. */
#pragma once

#include "stream/signal.h"
#include "table/table.h"

#include <sys/types.h>

enum { FRAME_FORMAT_VERSION = 2 };

typedef enum {
    FRAME_OPEN,
    FRAME_SIGNAL, /* declares a signal */
    FRAME_TABLE,  /* declares a table */
    FRAME_SAMPLES,
    FRAME_ROWS,
    FRAME_GAP,
    FRAME_MARK,
    FRAME_END,
    FRAME_CHECK, /* this and the next are dealt with by inlets and outlets, and seen by no step */
    FRAME_ARRIVAL,
    FRAME_ERROR,
    FRAME_CLOSE,
} FrameKind;

/* One stage that a stream has passed through. */
typedef struct {
    const char *command; /* interned, quoted for the shell */
    const char *version; /* interned */
    bool piped;          /* it read the output of the stage listed before it */
} Provenance;

typedef struct {
    int version;       /* of the frame format, in a stream that was read; otherwise 0 */
    const char *main;  /* the last stage's main output */
    bool live;         /* the data are being recorded now */
    const char *began; /* interned: when a live recording began, in UTC; NULL if that is unknown */
    size_t stage_count;
    Provenance *stages; /* owned */
    const void *inputs; /* borrowed: the files that the stages read, from output_list_protected */
    size_t inputs_size;
} Opening;

/* Nothing later in the stream precedes this time. */
typedef struct {
    int64_t clock;
    double time;
} Mark;

/* The disk that a rig spools to. Both are zero where that is not known. */
typedef struct {
    double free;         /* bytes */
    double seconds_left; /* at the rate of writing so far */
} DiskSpace;

/* What a live stream tells of its source. */
typedef struct {
    /* When the newest data so far reached the rig, by clock_calendar. It is NAN if they may be of
     * any age, and 0 if nobody has said. */
    double arrival;
    DiskSpace disk;
} RigStatus;

typedef struct {
    uint64_t size; /* bytes */
    uint32_t crc;
} Checksum;

/* Where a block's samples lie in an open file, so that they reach a pipe without being copied. */
typedef struct {
    const char *path;
    int fd;
    off_t offset;
} Extent;

/* A frame borrows what it points to, from whoever produced it, until their next frame. */
typedef struct {
    FrameKind kind;
    const char *stream;     /* interned; NULL for OPEN, ERROR and CLOSE */
    const Opening *opening; /* OPEN */
    const Signal *signal;   /* every frame of a signal */
    Table *table;           /* every frame of a table; only ROWS has rows */
    Block block;            /* SAMPLES */
    Extent extent;          /* SAMPLES, when block.samples is NULL */
    Mark mark;              /* MARK */
    const char *text;       /* the reason for a GAP, or the message of an ERROR */
    const void *bytes;      /* as it was read; NULL for a frame made here */
    size_t size;
    uint64_t position; /* of those bytes in their stream */
    uint64_t sequence; /* its number in its named stream, if it was read */
    RigStatus rig;     /* ARRIVAL, and the latest of those in any frame that was read */
    Checksum check;    /* CHECK */
    bool continued;    /* CLOSE: the stream goes on in the spool's next file */
} Frame;

const char *frame_kind_name(FrameKind kind);
/* The `dtype` of a column that varies along axes. */
const char *storage_name(Storage storage);

enum { STREAM_MAGIC_BYTES = 6 };
/* Whether the first bytes of a file are those of a stream. */
bool stream_recognise(const void *head, size_t size);

void opening_add_stage(Opening *opening, Provenance stage);
/* Adds the stages of `earlier`, and is live if that is. */
void opening_inherit(Opening *opening, const Opening *earlier);

/* Reads `size` bytes of an extent. A file that has shrunk is an error. */
CHECKED bool extent_read(Extent extent, void *bytes, size_t size, Error *err);
/* Sets that error, and is false. */
bool extent_shrank(Extent extent, Error *err);
