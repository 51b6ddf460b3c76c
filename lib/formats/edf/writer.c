/* EDF+, with the table `events` as annotations. A signal with gaps is EDF+D. */
#include "base/buffer.h"
#include "base/memory.h"
#include "base/scalar.h"
#include "cli/report.h"
#include "formats/dataset.h"
#include "formats/edf/record_plan.h"
#include "formats/provenance_text.h"

#include <ctype.h>
#include <stdio.h>

enum { HEADER_PART = 256, MOST_RECORDS = 99999999, MOST_SIGNALS = 9998, TIME_DECIMALS = 9 };
/* What ends an annotation's onset where a duration follows, and what ends each other part. */
#define BEFORE_DURATION "\x15"
#define END_OF_PART "\x14"

typedef struct {
    const Capture *capture;
    Output *output;
    EdfScale *scales;
    EdfRecord record;
    size_t record_count;
    double zero; /* the whole second at which the file starts */
    Names annotations;
    size_t per_record; /* annotations, until they run out */
    size_t annotation_bytes;
    size_t written; /* annotations */
} EdfWriter;

/* Without needless zeros, and never with an exponent. */
static void add_decimal(Buffer *out, double number, int decimals) {
    buffer_printf(out, "%.*f", decimals, number);
    while (decimals > 0 && strchr("0.", out->bytes[out->size - 1])) {
        decimals = out->bytes[--out->size] == '.' ? 0 : decimals;
    }
}

static void add_annotation(EdfWriter *edf, double time, double duration, const char *label) {
    OWNED_BY(buffer_free) Buffer text = {0};
    buffer_add_text(&text, "+");
    add_decimal(&text, time - edf->zero, TIME_DECIMALS);
    if (duration > 0 && isfinite(duration)) {
        buffer_add_text(&text, BEFORE_DURATION);
        add_decimal(&text, duration, TIME_DECIMALS);
    }
    buffer_add_text(&text, END_OF_PART);
    for (; *label; label++) {
        buffer_add(&text, iscntrl((unsigned char)*label) ? " " : label, 1);
    }
    buffer_add_text(&text, END_OF_PART);
    names_add(&edf->annotations, intern(buffer_text(&text)));
}

static double stretch_end(const Capture *capture, size_t stretch) {
    const Block *block = &capture->stretches[stretch];
    return block_time(block, capture->signal, block->count);
}

static void annotate_events(EdfWriter *edf, const Table *events) {
    const Capture *capture = edf->capture;
    double start = block_time(capture->stretches, capture->signal, 0);
    double end = stretch_end(capture, capture->stretch_count - 1);
    for (size_t row = 0; row < events->row_count; row++) {
        double time = table_cell_or(events, "time", row, NAN);
        if (time >= start && time <= end &&
            table_cell_or(events, CLOCK_COLUMN, row, 1) == (Cell)capture->stretches[0].clock) {
            add_annotation(edf, time, table_cell_or(events, "duration", row, NAN),
                           cell_name(table_cell_or(events, "label", row, CELL_MISSING)));
        }
    }
}

/* MNE leaves out of its analyses whatever has this annotation. */
static bool count_records(EdfWriter *edf, Error *err) {
    const Capture *capture = edf->capture;
    size_t rows = edf->record.rows;
    for (size_t s = 0; s < capture->stretch_count; s++) {
        size_t lacking = (rows - capture->stretches[s].count % rows) % rows;
        double end = stretch_end(capture, s);
        double filled = (double)lacking / capture->signal->rate;
        edf->record_count += (capture->stretches[s].count + lacking) / rows;
        if (s + 1 < capture->stretch_count &&
            end + filled > block_time(&capture->stretches[s + 1], capture->signal, 0) + 1e-9) {
            return FAIL(err, "the gap at %g s is too short for EDF's records; write NWB", end);
        }
        if (lacking > 0) {
            add_annotation(edf, end, filled, "BAD_ACQ_SKIP");
        }
    }
    if (edf->annotations.count > 0) {
        WARN("EDF has only whole records; BAD_ACQ_SKIP marks where a last sample is repeated");
    }
    return edf->record_count <= MOST_RECORDS || FAIL(err, "the signal is too long for EDF");
}

static void share_out_annotations(EdfWriter *edf) {
    const Names *annotations = &edf->annotations;
    edf->per_record = annotations->count / size_max(edf->record_count, 1) + 1;
    size_t most = 0;
    for (size_t i = 0, size = 0; i < annotations->count; i++) {
        size = (i % edf->per_record > 0 ? size : 0) + strlen(annotations->items[i]) + 1;
        most = size_max(most, size);
    }
    double end = stretch_end(edf->capture, edf->capture->stretch_count - 1) - edf->zero;
    size_t stamp = strlen(intern_format("+%.*f" END_OF_PART END_OF_PART, TIME_DECIMALS, end)) + 1;
    edf->annotation_bytes = (stamp + most + 1) / 2 * 2;
}

/* Only printable ASCII is allowed. */
static void add_field(Buffer *header, size_t width, const char *text) {
    for (size_t i = 0; i < width; i++) {
        bool printable = *text >= ' ' && *text <= '~';
        buffer_add(header, !*text ? " " : printable ? text : "_", 1);
        text += *text != '\0';
    }
}

static void add_number(Buffer *header, double number) {
    OWNED_BY(buffer_free) Buffer text = {0};
    add_decimal(&text, number, edf_decimals(number));
    add_field(header, EDF_NUMBER_WIDTH, buffer_text(&text));
}

static void add_dates(Buffer *header, const struct tm *known, double zero) {
    struct tm start = known ? *known : (struct tm){.tm_year = 85, .tm_mday = 1};
    time_t moment = timegm(&start) + (time_t)zero;
    gmtime_r(&moment, &start);
    char text[32] = "X";
    if (known) {
        strftime(text, sizeof text, "%d-%^b-%Y", &start);
    }
    add_field(header, 80, intern_format("Startdate %s X X peck", text));
    buffer_printf(header, "%02d.%02d.%02d%02d.%02d.%02d", start.tm_mday, start.tm_mon + 1,
                  start.tm_year % 100, start.tm_hour, start.tm_min, start.tm_sec);
}

/* Each field is given for every signal in turn, of which the last is the annotations. */
static void add_signal_fields(Buffer *header, const EdfWriter *edf) {
    const Signal *signal = edf->capture->signal;
    size_t channels = signal->channel_count;
    for (size_t c = 0; c <= channels; c++) {
        add_field(header, 16, c < channels ? signal->channels[c].name : "EDF Annotations");
    }
    /* The type of transducer, by which acquire knows not to take events from a channel again. */
    for (size_t c = 0; c <= channels; c++) {
        add_field(header, 80, c < channels && signal->channels[c].auxiliary ? "auxiliary" : "");
    }
    for (size_t c = 0; c <= channels; c++) {
        add_field(header, 8, c < channels ? signal->channels[c].unit : "");
    }
    for (size_t field = 0; field < 4; field++) {
        for (size_t c = 0; c <= channels; c++) {
            EdfScale scale =
                c < channels ? edf->scales[c] : (EdfScale){INT16_MIN, INT16_MAX, -1, 1, true};
            double ends[] = {scale.physical_min, scale.physical_max, scale.digital_min,
                             scale.digital_max};
            add_number(header, ends[field]);
        }
    }
    add_field(header, 80 * (channels + 1), "");
    for (size_t c = 0; c <= channels; c++) {
        size_t samples = c < channels ? edf->record.rows : edf->annotation_bytes / 2;
        add_number(header, (double)samples);
    }
    add_field(header, 32 * (channels + 1), "");
}

static bool write_header(const EdfWriter *edf, const struct tm *start, Error *err) {
    size_t signals = edf->capture->signal->channel_count + 1;
    OWNED_BY(buffer_free) Buffer header = {0};
    add_number(&header, 0);
    add_field(&header, 80, "X X X X");
    add_dates(&header, start, edf->zero);
    add_number(&header, (double)(HEADER_PART * (signals + 1)));
    add_field(&header, 44, edf->capture->stretch_count > 1 ? "EDF+D" : "EDF+C");
    add_number(&header, (double)edf->record_count);
    add_number(&header, edf->record.seconds);
    add_field(&header, 4, intern_format("%zu", signals));
    add_signal_fields(&header, edf);
    return output_write(edf->output, header.bytes, header.size, err);
}

static void add_samples(Buffer *out, const EdfWriter *edf, const Replay *part, size_t first) {
    size_t channels = part->signal->channel_count;
    size_t size = channels * edf->record.rows * sizeof(int16_t);
    int16_t *to = (int16_t *)buffer_room(out, size);
    for (size_t c = 0; c < channels; c++) {
        EdfScale scale = edf->scales[c];
        double per_unit = 1 / edf_step(scale);
        for (size_t row = first; row < first + edf->record.rows; row++) {
            double value = part->values[size_min(row, part->block.count - 1) * channels + c];
            *to++ = (int16_t)lrint((value - scale.physical_min) * per_unit + scale.digital_min);
        }
    }
    out->size += size;
}

static bool write_records(void *context, const Replay *part, Error *err) {
    EdfWriter *edf = context;
    OWNED_BY(buffer_free) Buffer out = {0};
    for (size_t first = 0; first < part->block.count; first += edf->record.rows) {
        add_samples(&out, edf, part, first);
        size_t end = out.size + edf->annotation_bytes;
        buffer_add_text(&out, "+");
        add_decimal(&out, part->times[first] - edf->zero, TIME_DECIMALS);
        buffer_add(&out, END_OF_PART END_OF_PART, 3);
        for (size_t i = 0; i < edf->per_record && edf->written < edf->annotations.count; i++) {
            const char *annotation = edf->annotations.items[edf->written++];
            buffer_add(&out, annotation, strlen(annotation) + 1);
        }
        memset(buffer_room(&out, end - out.size), 0, end - out.size);
        out.size = end;
    }
    return output_write(edf->output, out.bytes, out.size, err);
}

static void warn_of_rounding(const EdfWriter *edf) {
    const Signal *signal = edf->capture->signal;
    const Channel *worst = NULL;
    double error = 0;
    for (size_t c = 0; c < signal->channel_count; c++) {
        if (!edf->scales[c].exact && edf_step(edf->scales[c]) / 2 > error) {
            error = edf_step(edf->scales[c]) / 2;
            worst = &signal->channels[c];
        }
    }
    if (worst) {
        WARN("EDF has 16 bits a sample, which moves %s by up to %.2g %s", worst->name, error,
             worst->unit);
    }
}

static bool write_file(EdfWriter *edf, const Dataset *dataset, Error *err) {
    if (!edf_plan_scales(edf->capture, edf->scales, err) || !count_records(edf, err)) {
        return false;
    }
    for (size_t i = 0; i < dataset->other_count; i++) {
        if (dataset->others[i].name == companion_name(dataset->name, "events")) {
            annotate_events(edf, &dataset->others[i].table);
        }
    }
    share_out_annotations(edf);
    warn_of_rounding(edf);
    return write_header(edf, dataset->start, err) &&
           capture_replay(edf->capture, edf->record.rows, write_records, edf, err);
}

bool edf_write(const Dataset *dataset, Output *output, Error *err) {
    const Capture *capture = dataset->signal;
    if (!capture) {
        return FAIL_USAGE(err, "EDF holds a signal, and '%s' is a table; choose one with -s",
                          dataset->name);
    }
    size_t channels = capture->signal->channel_count;
    if (capture->row_count == 0 || channels == 0 || channels > MOST_SIGNALS) {
        return FAIL(err, "EDF needs some samples, of 1 to %d channels", MOST_SIGNALS);
    }
    if (!capture_check_one_clock(capture, "EDF", err)) {
        return false;
    }
    OWNED EdfScale *scales = NEW(EdfScale, channels);
    EdfWriter edf = {capture, output, scales, edf_plan_record(capture),
                     .zero = floor(block_time(capture->stretches, capture->signal, 0))};
    bool ok = write_file(&edf, dataset, err);
    names_free(&edf.annotations);
    return ok;
}
