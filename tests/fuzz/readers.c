/* The readers of acquire. Whatever one accepts must make a stream that the next stage accepts. */
#include "acquire/merge.h"
#include "base/interrupt.h"
#include "base/memory.h"
#include "formats/live/plugin_message.h"
#include "fuzz.h"
#include "stream/link.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>

typedef struct {
    Sender sender;
    Buffer written;
} MemorySender;

static bool write_parts(Sender *sender, struct iovec *parts, size_t count, Error *err) {
    (void)err;
    for (size_t i = 0; i < count; i++) {
        buffer_add(&((MemorySender *)sender)->written, parts[i].iov_base, parts[i].iov_len);
    }
    return true;
}

static bool close_sender(Sender *sender, bool complete, Error *err) {
    (void)sender;
    (void)complete;
    (void)err;
    return true;
}

static bool copy_frames(Reader *reader, Outlet *outlet, Error *err) {
    bool ok = true;
    for (size_t i = 0; ok && i < reader->catalogue.count; i++) {
        const Frame declaration = stream_declaration(reader->catalogue.streams[i]);
        ok = outlet_put(outlet, &declaration, err);
    }
    for (Frame frame; ok && reader->next(reader, &frame, err);) {
        if (frame.kind == FRAME_CLOSE) {
            return true;
        }
        ok = outlet_put(outlet, &frame, err);
    }
    return false;
}

void check_reader(Reader *reader) {
    if (reader == NULL) {
        return;
    }
    MemorySender memory = {.sender = {.write = write_parts, .close = close_sender}};
    Error err;
    Outlet *outlet = outlet_new(&memory.sender, &reader->opening);
    if (!copy_frames(reader, outlet, &err)) {
        outlet_abort(outlet, err.text);
    } else if (outlet_close(outlet, &err) &&
               !read_stream((Bytes){memory.written.bytes, memory.written.size}, SIZE_MAX, &err)) {
        printf("the reader wrote an unsound stream: %s\n", err.text);
        fflush(stdout);
        abort();
    }
    buffer_free(&memory.written);
    reader_close(reader);
}

/* seeds.py names these bits too. */
enum { AS_SIGNAL = 1, TIMED = 2, WORDS = 4, SHORT_BLOCKS = 8, TWICE = 16, LATIN = 32, FOLLOW = 64 };

static ReadOptions options_of(unsigned choices) {
    return (ReadOptions){
        .rate = choices & AS_SIGNAL ? 100 : NAN,
        .gain = NAN,
        .block_ms = choices & SHORT_BLOCKS ? 3 : NAN,
        .encoding = choices & LATIN ? "WINDOWS-1252" : NULL,
        .concat = (choices & (TWICE | FOLLOW)) == TWICE,
        .follow = choices & FOLLOW,
        .selection = {.timed = choices & TIMED, .time = {0.01, 1.5}, .words = choices & WORDS},
    };
}

void fuzz_reader(const char *format_name, const Names *files, Bytes input) {
    const Format *format = dlsym(RTLD_DEFAULT, intern_format("%s_format", format_name));
    assert(format != NULL && files->count > 0);
    const bool follows = strstr(format_name, "growing") != NULL;
    ReadOptions options = options_of(take_choices(&input) & (follows ? ~0U : ~(unsigned)FOLLOW));
    /* After Ctrl-C a follower reads what is there, and waits for no more. */
    if (follows && !interrupt_requested()) {
        interrupt_watch();
        raise(SIGINT);
    }
    /* Otherwise every target would drift into the reader of text tables. */
    if (input.size == 0 || format_of_file(files->items[0], (const unsigned char *)input.bytes,
                                          input.size, &options) != format) {
        return;
    }
    for (size_t i = 0; i < files->count; i++) {
        put_file(files->items[i], take_part(&input));
    }
    const Operand source = {intern(""), files->items[0]};
    Error err;
    OWNED_BY(spellings_free) Spellings spellings = {0};
    options.spellings = &spellings;
    check_reader(merge_open((Operand[]){source, source}, options.concat ? 2 : 1, &options, &err));
}

/* Each part has an allocation of its own size, so that a read past it is seen. */
void fuzz_plugin(Bytes input) {
    Publication publication;
    unsigned char *copies[PUBLICATION_PARTS];
    for (size_t i = 0; i < PUBLICATION_PARTS; i++) {
        const Bytes part = take_part(&input);
        publication.parts[i] = copies[i] = NEW(unsigned char, part.size);
        publication.sizes[i] = part.size;
        memcpy(copies[i], part.bytes, part.size);
    }
    PluginMessage message;
    Error err;
    if (plugin_message_read(&publication, &message, &err) && message.kind == PLUGIN_SAMPLES) {
        assert(message.count <= publication.sizes[2] / sizeof(float) && message.rate > 0);
    }
    for (size_t i = 0; i < PUBLICATION_PARTS; i++) {
        free(copies[i]);
    }
}
