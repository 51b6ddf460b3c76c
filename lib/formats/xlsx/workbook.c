#include "formats/xlsx/workbook.h"

#include "base/path.h"

#include <string.h>
#include <utf8proc.h>

enum { MOST_RELATIONS = 1 << 16, MOST_FORMAT_IDS = 1 << 16 };

/* The parts that one part refers to. */
typedef struct {
    const char *source;
    Dictionary ids;
    Names kinds; /* the last word of each one's type, such as "worksheet" */
    Names parts;
} Relations;

typedef struct {
    Workbook *workbook;
    Relations relations;
    RichText string;
    uint8_t *formats; /* for each id: 0, or 1 more than its NumberStyle */
    bool in_cell_styles;
} WorkbookLoader;

void escaped_text_add(Buffer *buffer, const char *text) {
    enum { ESCAPE_SIZE = 7 };
    for (const char *mark; (mark = strstr(text, "_x")) != NULL;) {
        const bool escape = strspn(mark + 2, "0123456789abcdefABCDEF") == 4 && mark[6] == '_';
        const int32_t code = escape ? (int32_t)strtol(mark + 2, NULL, 16) : 0;
        if (code > 0 && utf8proc_codepoint_valid(code)) {
            utf8proc_uint8_t bytes[4];
            buffer_add(buffer, text, (size_t)(mark - text));
            buffer_add(buffer, bytes, (size_t)utf8proc_encode_char(code, bytes));
            text = mark + ESCAPE_SIZE;
        } else {
            buffer_add(buffer, text, (size_t)(mark + 2 - text));
            text = mark + 2;
        }
    }
    buffer_add_text(buffer, text);
}

void rich_text_start(RichText *rich, const char *name) {
    rich->phonetic = rich->phonetic || strcmp(name, "rPh") == 0;
}

void rich_text_end(RichText *rich, const char *name, const char *text) {
    if (strcmp(name, "t") == 0 && !rich->phonetic) {
        escaped_text_add(&rich->text, text);
    }
    rich->phonetic = rich->phonetic && strcmp(name, "rPh") != 0;
}

static bool add_relation(void *context, const char *name, const char **attributes, Error *err) {
    Relations *relations = context;
    const char *id = xml_attribute(attributes, "Id");
    const char *type = xml_attribute(attributes, "Type");
    const char *target = xml_attribute(attributes, "Target");
    if (strcmp(name, "Relationship") == 0 && id != NULL && type != NULL && target != NULL &&
        dictionary_add(&relations->ids, id, strlen(id)) == relations->parts.count) {
        names_add(&relations->kinds, path_last(type));
        const int folder = (int)(path_last(relations->source) - relations->source);
        names_add(&relations->parts,
                  target[0] == '/' ? target + 1
                                   : intern_format("%.*s%s", folder, relations->source, target));
    }
    return relations->parts.count <= MOST_RELATIONS || FAIL(err, "it has too many parts");
}

/* Those of the package itself belong to the source "". */
static bool relations_read(Relations *relations, zip_t *package, const char *source, Error *err) {
    const char *last = path_last(source);
    const char *part = intern_format("%.*s_rels/%s.rels", (int)(last - source), source, last);
    relations->source = source;
    return !package_has(package, part) ||
           xml_read_whole(package, part, (XmlHandlers){add_relation}, relations, err);
}

/* NULL when there is none. */
static const char *related_part(const Relations *relations, const char *kind) {
    for (size_t i = 0; i < relations->parts.count; i++) {
        if (strcmp(relations->kinds.items[i], kind) == 0) {
            return relations->parts.items[i];
        }
    }
    return NULL;
}

static void relations_free(Relations *relations) {
    dictionary_free(&relations->ids);
    names_free(&relations->kinds);
    names_free(&relations->parts);
}

static bool start_in_workbook(void *context, const char *name, const char **attributes,
                              Error *err) {
    WorkbookLoader *loader = context;
    Workbook *workbook = loader->workbook;
    const char *epoch = xml_attribute(attributes, "date1904");
    if (strcmp(name, "workbookPr") == 0 && epoch != NULL) {
        workbook->from_1904 = strcmp(epoch, "1") == 0 || strcmp(epoch, "true") == 0;
    }
    const char *title = xml_attribute(attributes, "name");
    const char *id = xml_attribute(attributes, "id");
    const char *state = xml_attribute(attributes, "state");
    size_t index;
    if (strcmp(name, "sheet") == 0 && title != NULL && id != NULL &&
        dictionary_find(&loader->relations.ids, id, strlen(id), &index) &&
        strcmp(loader->relations.kinds.items[index], "worksheet") == 0) {
        RESIZE(workbook->sheets, workbook->sheet_count + 1);
        workbook->sheets[workbook->sheet_count++] =
            (Worksheet){intern(title), loader->relations.parts.items[index],
                        state != NULL && strcmp(state, "visible") != 0};
    }
    return workbook->sheet_count <= loader->relations.parts.count ||
           FAIL(err, "it lists more sheets than it has");
}

static bool start_in_styles(void *context, const char *name, const char **attributes, Error *err) {
    (void)err;
    WorkbookLoader *loader = context;
    const char *id_text = xml_attribute(attributes, "numFmtId");
    const char *code = xml_attribute(attributes, "formatCode");
    const long id = id_text != NULL ? strtol(id_text, NULL, 10) & (MOST_FORMAT_IDS - 1) : 0;
    if (strcmp(name, "cellXfs") == 0) {
        loader->in_cell_styles = true;
    } else if (strcmp(name, "numFmt") == 0 && code != NULL) {
        loader->formats[id] = (uint8_t)(1 + style_of_code(code));
    } else if (strcmp(name, "xf") == 0 && loader->in_cell_styles) {
        const char style =
            (char)(loader->formats[id] > 0 ? loader->formats[id] - 1 : (int)style_of_builtin(id));
        buffer_add(&loader->workbook->styles, &style, 1);
    }
    return true;
}

static bool end_in_styles(void *context, const char *name, const char *text, Error *err) {
    (void)text, (void)err;
    WorkbookLoader *loader = context;
    loader->in_cell_styles = loader->in_cell_styles && strcmp(name, "cellXfs") != 0;
    return true;
}

static bool start_in_strings(void *context, const char *name, const char **attributes, Error *err) {
    (void)attributes, (void)err;
    rich_text_start(&((WorkbookLoader *)context)->string, name);
    return true;
}

static bool end_in_strings(void *context, const char *name, const char *text, Error *err) {
    (void)err;
    WorkbookLoader *loader = context;
    Workbook *workbook = loader->workbook;
    Buffer *string = &loader->string.text;
    rich_text_end(&loader->string, name, text);
    if (strcmp(name, "si") == 0) {
        RESERVE(workbook->string_starts, workbook->string_capacity, workbook->string_count + 1);
        workbook->string_starts[workbook->string_count++] = workbook->strings.size;
        buffer_add(&workbook->strings, buffer_text(string), string->size + 1);
        string->size = 0;
    }
    return true;
}

static bool read_related(WorkbookLoader *loader, const char *kind, XmlHandlers handlers,
                         Error *err) {
    const char *part = related_part(&loader->relations, kind);
    return part == NULL || xml_read_whole(loader->workbook->package, part, handlers, loader, err);
}

static void loader_free(WorkbookLoader *loader) {
    relations_free(&loader->relations);
    buffer_free(&loader->string.text);
    free(loader->formats);
}

static bool find_main_part(zip_t *package, const char **part, Error *err) {
    OWNED_BY(relations_free) Relations relations = {0};
    if (!relations_read(&relations, package, "", err)) {
        return false;
    }
    *part = related_part(&relations, "officeDocument");
    if (*part == NULL) {
        return FAIL(err, "it is a zip archive, and no Excel workbook; unzip it");
    }
    return strstr(*part, ".bin") == NULL ||
           FAIL(err, "it is a binary Excel workbook (.xlsb); save it as .xlsx or CSV");
}

bool workbook_open(Workbook *workbook, const Input *input, Error *err) {
    OWNED_BY(loader_free)
    WorkbookLoader loader = {workbook, .formats = NEW(uint8_t, MOST_FORMAT_IDS)};
    zip_t *package = workbook->package = package_open(input, err);
    const char *part;
    if (package == NULL || !find_main_part(package, &part, err) ||
        !relations_read(&loader.relations, package, part, err) ||
        !xml_read_whole(package, part, (XmlHandlers){start_in_workbook}, &loader, err)) {
        return false;
    }
    if (workbook->sheet_count == 0) {
        return FAIL(err, "it is an Office document without a worksheet; save the table as CSV");
    }
    return read_related(&loader, "styles", (XmlHandlers){start_in_styles, end_in_styles}, err) &&
           read_related(&loader, "sharedStrings", (XmlHandlers){start_in_strings, end_in_strings},
                        err);
}

void workbook_free(Workbook *workbook) {
    if (workbook->package != NULL) {
        zip_discard(workbook->package);
    }
    free(workbook->sheets);
    free(workbook->string_starts);
    buffer_free(&workbook->styles);
    buffer_free(&workbook->strings);
}
