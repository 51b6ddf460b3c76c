#include "formats/reader.h"

#include "base/memory.h"
#include "base/path.h"
#include "formats/growth.h"

enum { SIGNATURE_BYTES = 16 };

static bool prepare_input(Input *input, const Format *format, Error *err) {
    if (format->remedy != NULL) {
        return format_refuse(format, input->name, err);
    }
    if (input->live && !format->follows) {
        return FAIL_USAGE(err, "%s cannot be read live; these can: %s", input->name,
                          formats_followed());
    }
    input->is_log = !format->is_binary;
    return !format->seeks || input_make_regular(input, err);
}

static bool find_format(Input *input, const ReadOptions *options, const Format **format,
                        Error *err) {
    do {
        if (!input_fill(input, input->count + 1, err)) {
            return false;
        }
    } while (!input->ended && input->count < SIGNATURE_BYTES &&
             memchr(input->bytes, '\n', input->count) == NULL);
    if (input->count == 0) {
        return FAIL(err, "%s is empty", input->name);
    }
    *format = format_of_file(input->name, input->bytes, input->count, options);
    if (*format != NULL) {
        return prepare_input(input, *format, err);
    }
    return FAIL(err,
                "%s is neither a known kind of recording nor UTF-8 text; give --raw for bare "
                "samples, or --encoding (such as UTF-16) for other text",
                input->name);
}

Reader *reader_new(size_t size, const char *name, const ReadOptions *options) {
    Reader *reader = memory_new(1, size);
    reader->name = intern(name);
    reader->options = *options;
    return reader;
}

Reader *reader_open(const char *address, const ReadOptions *options, Error *err) {
    const Format *format = format_of_address(address);
    Input *input = NULL;
    if (format == NULL) {
        const char *path = address;
        const bool described = options->raw || (!isnan(options->rate) && !path_is_folder(path));
        if (!described && !format_find_header(address, &path, err)) {
            return NULL;
        }
        input = (options->follow ? input_follow : input_open)(path, options->outlet, err);
        if (input == NULL || !find_format(input, options, &format, err)) {
            input_close(input);
            return NULL;
        }
    }
    const bool standard = input != NULL && strcmp(address, "-") == 0;
    Reader *reader = reader_new(format->size, standard ? input->name : address, options);
    reader->input = input;
    if (!format->open(reader, address, err)) {
        reader_close(reader);
        return NULL;
    }
    return reader;
}

Stream *reader_start_table(Reader *reader) {
    Stream *trials = catalogue_add_table(&reader->catalogue, "trials");
    reader->is_table = true;
    reader->opening.main = trials->name;
    return trials;
}

void reader_close(Reader *reader) {
    if (reader == NULL) {
        return;
    }
    if (reader->release != NULL) {
        reader->release(reader);
    }
    input_close(reader->input);
    catalogue_free(&reader->catalogue);
    free(reader->opening.stages);
    free(reader);
}

static bool read_rows(Reader *reader, Table *table, Error *err) {
    if (!reader->is_table) {
        return FAIL(err, "%s is not a table", reader->name);
    }
    table_add_columns_of(table, &reader->catalogue.streams[0]->table);
    for (Frame frame; reader->next(reader, &frame, err);) {
        if (frame.kind == FRAME_CLOSE) {
            return true;
        }
        table_append(table, frame.table, 0, frame.table->row_count);
    }
    return false;
}

bool table_file_read(const char *path, Table *table, Error *err) {
    return table_file_read_variables(path, &(Names){0}, table, err);
}

bool table_file_read_variables(const char *path, const Names *variables, Table *table, Error *err) {
    const ReadOptions defaults = {
        .rate = NAN, .gain = NAN, .block_ms = NAN, .variables = *variables, .alone = true};
    Reader *reader = reader_open(path, &defaults, err);
    const bool read = reader != NULL && read_rows(reader, table, err);
    reader_close(reader);
    return read;
}
