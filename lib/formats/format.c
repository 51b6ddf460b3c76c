#include "formats/format.h"

#include "base/path.h"
#include "formats/fields.h"
#include "formats/members.h"

static const char CONVERT[] = "peck does not read that; convert it to NWB, as NeuroConv does";
static const char EXPORT_EDF[] = "peck does not read that; export it as EDF or BrainVision";
static const char SAVE_SHEET[] = "save it as a plain .xlsx workbook, or as CSV";
static const char SAVE_CSV[] = "peck does not read that; save its table as CSV";

/* The first that knows a source takes it, so those without a signature come last. FORMAT names one
 * that is defined beside its reader. UNREAD describes one that is only refused by its name. */
#define EACH_FORMAT(FORMAT, UNREAD)                                                                \
    FORMAT(endpoint_format)                                                                        \
    FORMAT(open_ephys_plugin_format)                                                               \
    FORMAT(lsl_format)                                                                             \
    FORMAT(json_socket_format)                                                                     \
    UNREAD("a Git LFS pointer", .signature = "version https://git-lfs.github.com/spec/",           \
           .remedy = "fetch the file itself with git lfs pull")                                    \
    UNREAD("a git-annex pointer", .signature = "/annex/objects/",                                  \
           .remedy = "fetch the file itself with datalad get or git annex get")                    \
    FORMAT(growing_nsx_format)                                                                     \
    FORMAT(saved_format)                                                                           \
    FORMAT(nsx_format)                                                                             \
    FORMAT(nev_format)                                                                             \
    FORMAT(edf_format)                                                                             \
    FORMAT(xdf_format)                                                                             \
    FORMAT(nwb_format)                                                                             \
    FORMAT(npy_format)                                                                             \
    FORMAT(brainvision_format)                                                                     \
    FORMAT(open_ephys_format)                                                                      \
    FORMAT(spikeglx_format)                                                                        \
    FORMAT(kilosort_format)                                                                        \
    FORMAT(ppd_format)                                                                             \
    FORMAT(matlab_blocks_format)                                                                   \
    FORMAT(matlab_signal_format)                                                                   \
    UNREAD("an EEGLAB data set", .signature = "MATLAB", .files = "*.set", .remedy = EXPORT_EDF)    \
    FORMAT(matlab_format)                                                                          \
    FORMAT(json_list_format)                                                                       \
    FORMAT(json_lines_format)                                                                      \
    FORMAT(raw_format)                                                                             \
    UNREAD("an OpenDocument spreadsheet", .files = "*.ods", .remedy = SAVE_SHEET)                  \
    UNREAD("an archive of NumPy arrays", .files = "*.npz", .remedy = "unzip it, and name a .npy")  \
    FORMAT(xlsx_format)                                                                            \
    UNREAD("a data file of E-Prime", .files = "*.e@(dat|mrg)?([23])",                              \
           .remedy = "open it in E-DataAid, and export the table as text")                         \
    UNREAD("an old Excel workbook (.xls), or one with a password",                                 \
           .signature = "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", .remedy = SAVE_SHEET)                  \
    UNREAD("an XML document", .signature = "<?xml", .remedy = SAVE_CSV)                            \
    UNREAD("an SPSS table", .signature = "$FL2@(#)", .remedy = SAVE_CSV)                           \
    UNREAD("a Stata table", .signature = "<stata_dta>", .remedy = SAVE_CSV)                        \
    UNREAD("an SQLite database", .signature = "SQLite format 3", .remedy = SAVE_CSV)               \
    UNREAD("a Parquet or Feather table", .files = "*.@(parquet|feather)", .remedy = SAVE_CSV)      \
    UNREAD("a data file of R", .files = "*.@(rds|rda|rdata)", .remedy = SAVE_CSV)                  \
    UNREAD("a pickle of Python", .files = "*.@(pkl|pickle|psydat)", .remedy = SAVE_CSV)            \
    FORMAT(eprime_log_format)                                                                      \
    FORMAT(medpc_format)                                                                           \
    FORMAT(pycontrol_format)                                                                       \
    UNREAD("a Neuralynx recording", .signature = "######## Neuralynx", .remedy = CONVERT)          \
    UNREAD("an Intan recording", .signature = "\x02\x27\x91\xc6", .remedy = CONVERT)               \
    UNREAD("an Intan recording", .signature = "\xac\x27\x91\xd6", .remedy = CONVERT)               \
    UNREAD("a recording in the old format of Open Ephys",                                          \
           .signature = "header.format = 'Open Ephys", .remedy = CONVERT)                          \
    FORMAT(csv_format)                                                                             \
    UNREAD("an EEGLAB data set", .files = "*.fdt", .remedy = EXPORT_EDF)                           \
    UNREAD("a FIF recording", .files = "*.fif?(.gz)", .remedy = EXPORT_EDF)                        \
    UNREAD("a Neuralynx recording", .files = "*.@(ncs|nse|ntt)", .remedy = CONVERT)                \
    UNREAD("an Intan recording", .files = "*.rh[ds]", .remedy = CONVERT)                           \
    UNREAD("a Plexon recording", .files = "*.pl[x2]", .remedy = CONVERT)                           \
    UNREAD("a TDT recording", .files = "*.@(tsq|tev|sev|tbk|tdx)", .remedy = CONVERT)              \
    UNREAD("a Spike2 recording", .files = "*.smr?(x)", .remedy = CONVERT)                          \
    UNREAD("an Axon recording", .files = "*.abf", .remedy = CONVERT)                               \
    UNREAD("compressed by gzip", .signature = "\x1f\x8b\x08", .remedy = "pipe it through zcat")    \
    FORMAT(tsv_format)                                                                             \
    FORMAT(nul_format)

#define DECLARE(format) extern const Format format;
#define NOTHING(...)
#define ADDRESS_OF(format) &(format),
#define DEFINE(...) &(const Format){__VA_ARGS__},
EACH_FORMAT(DECLARE, NOTHING)
const Format *const all_formats[] = {EACH_FORMAT(ADDRESS_OF, DEFINE) NULL};

const Format *format_of_address(const char *address) {
    const Format *const *format = all_formats;
    while (*format != NULL && ((*format)->claims == NULL || !(*format)->claims(address))) {
        format++;
    }
    return *format;
}

static bool knows(const Format *format, const char *path, const unsigned char *head, size_t size,
                  const ReadOptions *options) {
    const bool by_name = format->remedy != NULL && format->files != NULL;
    if (by_name && !member_is_named(path, format->files)) {
        return false;
    }
    if (format->signature != NULL) {
        return field_starts(head, size, format->signature);
    }
    return format->recognise != NULL ? format->recognise(head, size, options) : by_name;
}

const Format *format_of_file(const char *path, const unsigned char *head, size_t size,
                             const ReadOptions *options) {
    const Format *const *format = all_formats;
    while (*format != NULL && !knows(*format, path, head, size, options)) {
        format++;
    }
    return *format;
}

bool format_refuse(const Format *format, const char *path, Error *err) {
    return FAIL(err, "%s is %s; %s", path, format->name, format->remedy);
}

static const Format *format_of_name(const char *path) {
    const Format *const *format = all_formats;
    while (*format != NULL &&
           ((*format)->files == NULL || !member_is_named(path, (*format)->files))) {
        format++;
    }
    return *format;
}

static bool find_in_folder(const char *folder, const char **header, Error *err) {
    OWNED_BY(names_free) Names files = {0};
    OWNED_BY(names_free) Names recordings = {0};
    OWNED_BY(names_free) Names derived = {0};
    if (!members_list(folder, "*", &files, err)) {
        return false;
    }
    const Format *unread = NULL;
    for (size_t i = 0; i < files.count; i++) {
        const Format *format = format_of_name(files.items[i]);
        if (format != NULL && format->open != NULL) {
            names_add(format->is_derived ? &derived : &recordings, files.items[i]);
        } else if (format != NULL) {
            unread = format;
        }
    }
    const Names found = recordings.count > 0 ? recordings : derived;
    if (found.count == 0) {
        return unread != NULL
                   ? format_refuse(unread, folder, err)
                   : FAIL(err, "%s is a folder without a recording; name the files in it", folder);
    }
    *header = found.items[0];
    for (size_t i = 1; i < found.count; i++) {
        if (format_of_name(*header) != &spikeglx_format ||
            format_of_name(found.items[i]) != &spikeglx_format) {
            return FAIL(err, "%s holds several recordings; name one, or several with --concat: %s",
                        folder, names_join(&found));
        }
    }
    return true;
}

bool format_find_header(const char *path, const char **header, Error *err) {
    if (strcmp(path, "-") != 0 && path_is_folder(path)) {
        return find_in_folder(path, header, err);
    }
    *header = path;
    for (const Format *const *format = all_formats; *format != NULL && *header == path; format++) {
        if ((*format)->members != NULL && member_is_named(path, (*format)->members)) {
            const char *likely = (*format)->header_of(path);
            *header = path_exists(path) && path_exists(likely) ? likely : path;
        }
    }
    return true;
}

static const char *list_readers(bool followers) {
    OWNED_BY(buffer_free) Buffer list = {0};
    OWNED_BY(names_free) Names listed = {0};
    for (const Format *const *format = all_formats; *format != NULL; format++) {
        const char *name = intern((*format)->name);
        if ((*format)->open != NULL && ((*format)->follows || !followers) &&
            !names_find(&listed, name, NULL)) {
            buffer_printf(&list, "%s%s", listed.count > 0 ? ", " : "", name);
            names_add(&listed, name);
        }
    }
    return intern(buffer_text(&list));
}

const char *formats_read(void) {
    return list_readers(false);
}

const char *formats_followed(void) {
    return list_readers(true);
}
