#include "stream/program.h"

#include "base/buffer.h"
#include "base/interrupt.h"
#include "base/memory.h"
#include "base/output.h"
#include "cli/report.h"
#include "stream/socket/settings.h"
#include "stream/transport.h"

#include <time.h>
#include <unistd.h>

static void add_quoted(Buffer *line, const char *word) {
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789%+,-./:=@_";
    if (*word && !word[strspn(word, plain)]) {
        buffer_add_text(line, word);
        return;
    }
    buffer_add_text(line, "'");
    for (; *word; word++) {
        buffer_add(line, *word == '\'' ? "'\\''" : word, *word == '\'' ? 4 : 1);
    }
    buffer_add_text(line, "'");
}

static const char *command_line(const char *name, int argc, char **argv) {
    OWNED_BY(buffer_free) Buffer line = {0};
    buffer_add_text(&line, name);
    for (int i = 1; i < argc; i++) {
        buffer_add_text(&line, " ");
        add_quoted(&line, argv[i]);
    }
    return intern(buffer_text(&line));
}

static void out_of_memory(void) {
    report_line("out of memory");
    interrupt_remove_files();
    _exit(EXIT_FAILURE);
}

static bool parse(const Program *program, Stage *stage, int argc, char **argv, bool *answered,
                  Error *err) {
    const Option input[] = {
        {"input", "FROM", "a file or ZeroMQ endpoint to read instead of standard input",
         .letter = 'i', .text = &stage->input},
        {0},
    };
    const Option output[] = {
        {"output", "TO", "a file or ZeroMQ endpoint to write instead of standard output",
         .letter = 'o', .text = &stage->output},
        {0},
    };
    OptionSet set = {.usage = program->usage};
    options_add(&set, program->usage->options);
    options_add(&set, program->usage->more_options);
    options_add(&set, program->common_options);
    if (program->reads) {
        options_add(&set, input);
    }
    if (program->writes) {
        options_add(&set, output);
        options_add(&set, sender_options);
    }
    options_add(&set, link_options);
    return options_parse(&set, argc, argv, answered, err);
}

bool program_open_input(Stage *stage, Frame *opening, Error *err) {
    Receiver *receiver = receiver_open(stage->input, err);
    if (!receiver) {
        return false;
    }
    stage->inlet = inlet_new(receiver);
    if (!inlet_next(stage->inlet, opening, err)) {
        return false;
    }
    opening_inherit(&stage->opening, opening->opening);
    /* A spool or a capture that is read back is no longer being recorded. */
    stage->opening.live &= !inlet_reads_file(stage->inlet);
    return true;
}

static const char *calendar_text(void) {
    struct timespec now;
    struct tm utc;
    char text[sizeof "2027-01-02T23:59:59"];
    clock_gettime(CLOCK_REALTIME, &now);
    strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%S", gmtime_r(&now.tv_sec, &utc));
    return intern_format("%s.%03ldZ", text, now.tv_nsec / 1000000);
}

static bool start_output(Stage *stage, Sender *sender) {
    if (!sender) {
        return false;
    }
    if (stage->opening.live && !stage->opening.began) {
        stage->opening.began = calendar_text();
    }
    bool piped = stage->inlet && !stage->input;
    opening_add_stage(&stage->opening, (Provenance){stage->command, PECK_VERSION, piped});
    /* A saved stream has the same bytes wherever it was made. */
    if (!sender->to_file) {
        stage->opening.inputs = output_list_protected(&stage->opening.inputs_size);
    }
    stage->outlet = outlet_new(sender, &stage->opening);
    return true;
}

bool program_open_output(Stage *stage, Error *err) {
    return start_output(stage, sender_open(stage->output, stage->opening.live, err));
}

/* Even a stage that failed before it opened its output tells the next one. */
static void tell_downstream(const char *name, Stage *stage, const Error *err) {
    Error ignored;
    if (stage->outlet || start_output(stage, sender_open_for_error(stage->output, &ignored))) {
        bool relayed = err->kind == ERROR_UPSTREAM;
        outlet_abort(stage->outlet, relayed ? err->text : intern_format("%s: %s", name, err->text));
    }
}

static int exit_status(ErrorKind kind) {
    static const int statuses[] = {
        [ERROR_NONE] = 0,     [ERROR_DATA] = 1,   [ERROR_USAGE] = 2,
        [ERROR_UPSTREAM] = 1, [ERROR_HANGUP] = 0,
    };
    return statuses[kind];
}

int program_main(const Program *program, Stage *stage, int argc, char **argv) {
    const char *name = program->usage->name;
    report_as(name);
    memory_on_exhaustion(out_of_memory);
    interrupt_watch();
    stage->command = command_line(name, argc, argv);

    Error err = {0};
    bool answered = false;
    bool ran = parse(program, stage, argc, argv, &answered, &err) &&
               (answered || program->run(stage, program->steps, &err));
    bool ok = ran && (!stage->outlet || outlet_close(stage->outlet, &err));
    report_progress_end();
    if (!ok && (err.kind == ERROR_DATA || err.kind == ERROR_USAGE)) {
        report_line("%s", err.text);
    }
    if (!ran && (program->writes || stage->output) && !answered && !stage->answered) {
        tell_downstream(name, stage, &err);
    }
    if (!ok) {
        inlet_fail(stage->inlet, &err);
    }
    inlet_free(stage->inlet);
    free(stage->opening.stages);
    names_free(&stage->by);
    return ok ? 0 : exit_status(err.kind);
}
